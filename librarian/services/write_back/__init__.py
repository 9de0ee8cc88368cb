"""Editing tracked files as their memories change."""
