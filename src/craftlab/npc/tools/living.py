"""Eating, equipping, and getting out of danger."""
