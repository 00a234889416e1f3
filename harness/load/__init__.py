"""What the load benchmark is built from: a full database, a crowd of clients, and timed requests."""
