"""The kinds of change, each made through the writer."""
