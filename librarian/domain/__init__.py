"""Frozen values and errors that every layer shares. Imports nothing else of ours."""
