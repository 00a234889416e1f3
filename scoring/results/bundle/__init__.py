"""The results bundle: all that is needed to check a revealed competition offline."""
