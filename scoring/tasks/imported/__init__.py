"""The tasks whose answers an organiser brings, in columns of their own."""
