"""Other memory tools' stores and exports."""
