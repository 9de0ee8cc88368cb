"""The two databases, and their backups."""
