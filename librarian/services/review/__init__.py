"""The morning's side of an `edit` proposal: how it reads, and what accepting it takes."""
