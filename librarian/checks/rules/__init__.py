"""One module a rule. `librarian.checks.registry` lists them."""
