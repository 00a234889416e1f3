"""The participant's commands, and the client of the HTTP API."""
