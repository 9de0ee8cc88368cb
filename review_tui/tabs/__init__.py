"""The Queue, Memories and History tabs."""
