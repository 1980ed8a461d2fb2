"""A health endpoint and Prometheus metrics."""
