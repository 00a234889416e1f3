"""What the drill is built from: the two set-ups, clients that retry, and the faults that they must outlast."""
