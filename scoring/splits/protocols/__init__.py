"""The ways to choose a hold-out, one a file."""
