"""The dissertation's sparse graphs (chapter 3)."""
