"""The commands that try, measure and tune the judge."""
