"""One text, read into words and what they mean."""
