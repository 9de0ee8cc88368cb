"""The web view: its pages, and the routes that only it needs."""
