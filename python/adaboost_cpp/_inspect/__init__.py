"""A fitted model as tables and text."""
