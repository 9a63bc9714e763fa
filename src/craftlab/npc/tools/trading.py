"""Offering, accepting and declining a trade."""
