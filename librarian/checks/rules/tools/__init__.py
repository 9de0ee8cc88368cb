"""Rules about commands, libraries and versions."""
