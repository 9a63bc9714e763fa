"""Storing in chests, and taking from them."""
