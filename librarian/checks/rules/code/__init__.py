"""Rules about the symbols and values that a line names."""
