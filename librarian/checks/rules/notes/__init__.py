"""Rules about the memory files themselves."""
