"""Plain strings: comparing, splitting, redacting and showing them. It knows nothing of memories."""
