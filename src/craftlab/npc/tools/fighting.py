"""Attacking a mob, and fleeing from one."""
