"""Section 5.1 of the dissertation: each module on line drawings."""
