"""The dissertation's Morlet blocks, training jets and feature images (2.1, 2.2)."""
