"""Recall, with its models, its uses and its past."""
