"""What a request must pass before any route sees it."""
