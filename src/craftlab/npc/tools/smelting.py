"""Smelting."""
