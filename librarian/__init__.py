"""The dreaming librarian. The public Python API is `librarian.library.Library`."""
