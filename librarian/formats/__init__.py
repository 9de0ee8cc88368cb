"""Import and export: files and other tools' stores read as records, and records written as files."""
