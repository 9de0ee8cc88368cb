"""Changing a file, and changing it back, without moving another byte."""
