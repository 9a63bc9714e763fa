"""Trades, and what each actor has seen the others do."""
