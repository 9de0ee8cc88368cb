- id: librarian-check
  name: Check agents' memory files
  description: Finds conflicts, duplicates and dead references in CLAUDE.md, AGENTS.md and their like.
  entry: librarian check
  # The installed `librarian`. With `python`, pre-commit would build an environment with torch in it.
  language: system
  # A changed line may conflict with a file that is not part of the commit.
  pass_filenames: false
  files: '(?i)(^|/)((claude|agents|gemini)(\.local|\.override)?\.md|\.cursorrules|copilot-instructions\.md|memory\.md|memory/.+\.md|\.(claude|cursor)/rules/.+|\.github/instructions/.+|(gnu)?makefile|[^/]+\.mk|package\.json)$'
