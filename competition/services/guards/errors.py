"""Why a request is turned down. Each message is written for the person who asked."""

from dataclasses import dataclass
from datetime import datetime

CHANGED_MEANWHILE = "This changed after you opened the page. Save again to overrule that. It is now"


@dataclass(frozen=True)
class Moment:
    """A time that a message names, and its words there. A page shows it in the viewer's own zone instead."""

    at: datetime
    text: str

    def __str__(self) -> str:
        return self.text


class Refusal(Exception):
    """A request that is turned down, by default for bad input. `field` names the setting at fault, if one is."""

    status = 400

    def __init__(self, message: str, *, field: str | None = None, moment: Moment | None = None) -> None:
        super().__init__(message)
        self.field = field
        self.moment = moment


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class WrongState(Refusal):
    status = 409


class Overtaken(Refusal):
    """The page that asked was out of date, and nothing is left to do. A page shows this as news, not as an error."""


class Gone(Overtaken, NotFound):
    """What the act was about no longer exists."""


class AlreadyDone(Overtaken, WrongState):
    """Things are already as the act would leave them."""


class TooLarge(Refusal):
    status = 413


class OverLimit(Refusal):
    status = 429


class Unavailable(Refusal):
    """Our fault and probably brief. Nothing was changed, so the request can be repeated."""

    status = 503
