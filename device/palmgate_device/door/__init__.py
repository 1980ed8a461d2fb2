"""The door terminal: state machines with no I/O in them, and the loops around them."""
