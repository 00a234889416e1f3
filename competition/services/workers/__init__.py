"""What the workers and the scheduler run."""
