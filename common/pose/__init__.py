"""The pose method's records."""
