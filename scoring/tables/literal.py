"""The fixed way of reading, by which a stored upload always gives the same predictions."""

from dataclasses import dataclass


@dataclass
class LiteralReading:
    """Asks the readers to take every line for a row and every token for an id, and collects their doubts.

    Scores and bundles depend on what this reading gives, so it must never change for a file that it accepts.
    A better rule applies only without it. With it, the rule sets `differs`, or an `objection`.
    """

    # Whether the usual reading could give something else, and is worth trying if this one fails.
    differs: bool = False
    # Why the file probably does not mean what was read, even if that is a valid submission.
    objection: str | None = None

    def object(self, reason: str) -> None:
        """Record a doubt. The first is kept."""
        self.differs = True
        self.objection = self.objection or reason
