"""The pieces that the tabs draw."""
