"""Frozen values and errors that every layer shares. Of ours, it imports only `text` and `limits`."""
