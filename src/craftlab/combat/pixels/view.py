"""The picture that the simulator draws, and to which every game's is cut for a clone. Reading this compiles nothing."""

SIZE, FIELD_OF_VIEW = 64, 70.0
"""Pixels and degrees, both ways."""
