"""The lock, switches, lights, keypad and clock, and the fakes that stand in for them."""
