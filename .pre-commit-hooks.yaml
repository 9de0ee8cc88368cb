- id: librarian-check
  name: Check agents' memory files
  description: Finds the lines of CLAUDE.md, AGENTS.md and their like that the code or another line disproves.
  entry: librarian check
  # The installed `librarian`. With `python`, pre-commit would build an environment with torch in it.
  language: system
  # Any change to the code can make a line false, and pre-commit lists no file for a deletion.
  always_run: true
  pass_filenames: false
