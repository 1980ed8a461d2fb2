"""The camera, in a process of its own so that a driver that hangs can be killed."""
