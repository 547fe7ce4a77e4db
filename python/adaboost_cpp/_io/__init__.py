"""Model files: reading, writing and checking them."""
