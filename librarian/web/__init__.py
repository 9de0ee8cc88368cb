"""The REST server and the web view."""
