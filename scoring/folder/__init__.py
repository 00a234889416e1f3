"""A split folder: its manifest, making one, and opening one to validate and score."""
