"""The commands of a normal week."""
