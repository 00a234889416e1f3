"""Comparing names without regard to case, alike on every database."""

import unicodedata
from typing import Any

from django.db import models


def fold(name: str) -> str:
    """Return the form in which names that a reader takes for the same are equal.

    Done here and not in SQL, where SQLite folds ASCII only and PostgreSQL follows its locale.
    """
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())


class FoldedField(models.TextField):
    """A column that holds another one's text, folded. Unlike code in `save`, it also works in `bulk_create`."""

    def __init__(self, *, source: str, **options: Any) -> None:
        self.source = source
        options.update(default="", editable=False)
        super().__init__(**options)

    def deconstruct(self) -> Any:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, {"source": self.source, **options}

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        folded = fold(getattr(model_instance, self.source))
        setattr(model_instance, self.attname, folded)
        return folded
