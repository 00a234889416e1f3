"""Making text that quotes a user's file fit to store. No database takes NUL or half a surrogate pair."""

from typing import Any


def storable(value: Any) -> Any:
    """Escape those characters in a text, or in every text of a JSON value."""
    if isinstance(value, str):
        return value.replace("\0", "\\0").encode(errors="backslashreplace").decode()
    if isinstance(value, dict):
        return {storable(key): storable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [storable(inner) for inner in value]
    return value
