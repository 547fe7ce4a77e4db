"""What the estimators share: base classes, scores and saved parameters."""
