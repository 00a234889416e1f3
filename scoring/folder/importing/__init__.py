"""From an organiser's own answer file to a split folder."""
