"""Adding, changing, doubting and guarding memories, and moving them in and out."""
