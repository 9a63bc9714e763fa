"""Doors, gates and levers."""
