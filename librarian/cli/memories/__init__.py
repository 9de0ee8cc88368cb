"""The commands that work on memories directly."""
