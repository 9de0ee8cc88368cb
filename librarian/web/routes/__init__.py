"""A route parses, calls the library, and replies."""
