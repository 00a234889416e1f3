"""The error of a metric that lacks what it needs."""

from scoring.data.errors import InputError


class UnavailableError(InputError):
    """A metric fits the task, but cannot be computed from the data at hand. `remedy` says what would help."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, ". ", remedy)
        self.cause, self.remedy = cause, remedy

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.cause, self.remedy)
