"""Waiting for what other threads and processes do, on a machine of any speed."""

import time

PATIENCE_S = 60


def eventually(condition, limit_s=PATIENCE_S):
    """The first true value of `condition()`. Fails the test if none comes."""
    deadline = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {limit_s} s"
        time.sleep(0.02)
    return value
