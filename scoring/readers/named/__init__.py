"""Tables whose columns go by an organiser's own names. They are read piece by piece, into narrow arrays."""
