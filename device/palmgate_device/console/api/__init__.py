"""The HTTP API. The pages make all their changes through it, and it only calls the operations."""
