"""Pairs, as files' roles, entries and layout bear on them."""
