"""From judged pairs to proposals."""
