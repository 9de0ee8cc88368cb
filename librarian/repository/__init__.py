"""What a git repository holds, and once held. It is read, and nothing of it is ever run."""
