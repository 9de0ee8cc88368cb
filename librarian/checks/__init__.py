"""The rules that hold a line against its repository. `check` and the night run the same ones."""
