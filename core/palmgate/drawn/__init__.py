"""Hands drawn from a seed, for the demo and the tests. No photograph went into them."""

from palmgate.drawn.hand import DrawnHand, empty_scene
from palmgate.drawn.pose import Pose

__all__ = ["DrawnHand", "Pose", "empty_scene"]
