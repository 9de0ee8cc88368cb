"""`tune`: the store's side of fitting the judge."""
