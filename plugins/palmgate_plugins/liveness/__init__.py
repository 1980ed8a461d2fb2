"""Checks that tell a living hand from a picture of one."""
