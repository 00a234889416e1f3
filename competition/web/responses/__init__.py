"""What every page's response passes through: its context, refusals, repeats and headers."""
