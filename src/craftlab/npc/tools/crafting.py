"""Crafting, and looking up recipes."""
