"""Finds the to-dos, plans and known issues that were done, each with its proof."""
