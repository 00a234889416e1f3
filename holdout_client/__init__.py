"""The participant's commands, and the client of the HTTP API. Imports neither `competition` nor `scoring`."""


class ClientError(Exception):
    """A command cannot go on. The message gives the cause and a remedy."""
