"""The dissertation's experiments: their scenes and their reports."""
