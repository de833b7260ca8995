"""The pose method's nodes and their constellations."""
