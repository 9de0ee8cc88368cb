"""Work that needs both the store and the world outside it."""
