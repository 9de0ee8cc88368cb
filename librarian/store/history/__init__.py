"""The audit log and the revisions."""
