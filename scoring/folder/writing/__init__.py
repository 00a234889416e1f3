"""Writing a split folder: its files, and the step that makes it appear."""
