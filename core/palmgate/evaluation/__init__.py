"""Honest error rates for any set-up, and the calibration that is made from them."""
