"""The operations that write to a competition. Pages, the API, commands and workers all come here."""
