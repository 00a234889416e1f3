"""The end of a competition: prizes, flags, the reveal, reports and the bundle."""
