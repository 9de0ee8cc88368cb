"""Rules about the paths that a line names."""
