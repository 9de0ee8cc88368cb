"""The commands that install, serve and maintain the librarian."""
