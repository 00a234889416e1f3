"""The columns of a split whose queries go by the organiser's own names."""

from dataclasses import dataclass, field
from typing import Any

# Columns of an answer key, besides those that the schema names.
GROUP, PART = "_group", "_part"


@dataclass(frozen=True, kw_only=True)
class Schema:
    """It is in the manifest, so nothing in it may depend on an answer."""

    query: tuple[str, ...]
    user: str | None = None  # the one of the query's columns that training knows as the user
    item: str | None = None  # of the lists, or else the one of the query's columns that is an item
    values: tuple[str, ...] = ()  # the ratings, labels or grades. Several are parts
    empty: str = "skip"  # or "zero"
    drop_seen: bool = False
    training: dict[str, str] = field(default_factory=dict)  # the column of training.csv that has each role
    # Whether it was split from an event log. Then probe.csv goes on from training.csv, and items.csv is all
    # that may be listed.
    from_log: bool = False

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Schema":
        """Read a schema, or raise KeyError, TypeError or ValueError."""
        schema = cls(
            query=tuple(map(str, data["query"])),
            user=data["user"] and str(data["user"]),
            item=data["item"] and str(data["item"]),
            values=tuple(map(str, data["values"])),
            empty=str(data["empty"]),
            drop_seen=bool(data["drop_seen"]),
            training={str(role): str(name) for role, name in data["training"].items()},
            from_log=bool(data["from_log"]),
        )
        if not schema.query or schema.user not in (None, *schema.query):
            raise ValueError("the user is not among the query's columns")
        return schema
