"""The reasoner's part in a night."""
