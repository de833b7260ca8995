"""The stages chained in memory: enrol photographs, then name what an image shows."""
