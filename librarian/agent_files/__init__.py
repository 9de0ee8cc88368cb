"""Agents' own files: which they are, who loads them, and how they are read and edited."""
