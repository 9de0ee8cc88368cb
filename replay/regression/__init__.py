"""What `librarian replay` lives through."""
