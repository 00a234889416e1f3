"""Why the client cannot go on."""


class ClientError(Exception):
    """A command cannot go on. The message gives the cause and a remedy."""

    def _render_traceback_(self) -> list[str]:
        """Give a notebook the one line that matters, in place of the client's own stack."""
        return [f"{type(self).__name__}: {self}"]


class UnreachableError(ClientError):
    """The server did not answer, or said that it cannot just now. Asking again may work."""


class NotFoundError(ClientError):
    """The server has no such thing."""


class TokenError(ClientError):
    """The token is missing, wrong or revoked."""


class NotOpenError(ClientError):
    """The competition's state does not allow this: it has closed, say, or not opened yet."""


class QuotaError(ClientError):
    """The team has used up its submissions, for today or in all."""


class InvalidSubmissionError(ClientError):
    """The predictions cannot be scored. They used no quota."""
