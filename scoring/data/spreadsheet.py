"""Keeping users' text as text in files that a spreadsheet will open."""


def text_cell(value: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
