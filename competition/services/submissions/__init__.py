"""From an accepted upload to its place on the board."""
