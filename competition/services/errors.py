"""Why a request is turned down. Each message is written for the person who asked."""


class Refusal(Exception):
    """Bad input. `field` names the setting at fault, if one is."""

    status = 400

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class WrongState(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class OverLimit(Refusal):
    status = 429


class Unavailable(Refusal):
    """Our fault and probably brief. Nothing was changed, so the request can be repeated."""

    status = 503
