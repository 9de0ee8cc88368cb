"""Dreaming every night: the daemon, and the service files that start it."""
