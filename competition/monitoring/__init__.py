"""What an operator sees: logs, the health check and Prometheus metrics."""
