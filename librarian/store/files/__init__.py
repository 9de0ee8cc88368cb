"""Tracked files, their patches, and what the rules last found in them."""
