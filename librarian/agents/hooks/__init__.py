"""What runs when an agent calls `librarian hook`. It must start fast, and never fail."""
