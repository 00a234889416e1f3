"""Writing a split folder: its columns, its files, and the step that makes it appear."""
