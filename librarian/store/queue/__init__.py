"""Proposals and their flaws."""
