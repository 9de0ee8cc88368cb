"""Markdown, for import and for agents' files."""
