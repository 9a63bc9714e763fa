"""Dealings between people: offers, handoffs, the ledger, and what onlookers make of them."""
