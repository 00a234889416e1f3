"""Every change of state, one verb a function. Pages, the API, commands and workers all come here."""
