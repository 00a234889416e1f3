"""Comparing names without regard to case, alike on every database."""

import unicodedata


def fold(name: str) -> str:
    """Return the form in which names that a reader takes for the same are equal.

    Done here and not in SQL, where SQLite folds ASCII only and PostgreSQL follows its locale.
    """
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
