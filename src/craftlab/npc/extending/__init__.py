"""Tools, checks and providers that a Python program adds as plain functions. They see and give JSON."""
