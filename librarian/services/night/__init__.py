"""The night's look at the repositories that the memories speak of."""
