"""The parts of `check`, which opens no store and writes nothing."""
