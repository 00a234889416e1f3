"""From a table to its meaning: ratings, items, weights and submissions."""
