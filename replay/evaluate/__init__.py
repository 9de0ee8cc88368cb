"""Measurements on real repositories."""
