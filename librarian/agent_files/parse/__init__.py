"""One file's bytes, read as lines and memories."""
