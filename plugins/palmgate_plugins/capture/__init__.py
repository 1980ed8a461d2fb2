"""Capture plugins: where frames come from."""
