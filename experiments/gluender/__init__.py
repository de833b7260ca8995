"""Figures 4 to 7 of Glünder et al., and what their method can do."""
