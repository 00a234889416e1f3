"""The three shapes of task: a value for each query, an order of given candidates, and a free list."""
