"""`doctor`, `restore` and `migrate`."""
