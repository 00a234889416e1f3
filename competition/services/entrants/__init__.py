"""Who takes part in a competition, in which team and with what standing."""
