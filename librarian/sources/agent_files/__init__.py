"""The Markdown files that agents load: finding them, reading them, and editing them in place."""
