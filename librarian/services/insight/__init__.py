"""What is derived from the memories, to see them from above."""
