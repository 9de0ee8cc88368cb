"""Adding memories, and doubting them."""
