"""What an operator sees: the health check and Prometheus metrics."""
