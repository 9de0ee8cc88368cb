- id: librarian-check
  name: Check agents' memory files
  description: Finds the lines of CLAUDE.md, AGENTS.md and their like that the code or another line disproves.
  # With `language: python`, pre-commit would install the main package, and torch with it.
  entry: packaging/slim/run check
  language: script
  # Any change to the code can make a line false, and pre-commit lists no file for a deletion.
  always_run: true
  pass_filenames: false

- id: librarian-check-installed
  name: Check agents' memory files
  description: The same, with the `librarian` on your PATH.
  entry: librarian check
  language: system
  always_run: true
  pass_filenames: false
