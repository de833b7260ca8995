"""The pose method's index map."""
