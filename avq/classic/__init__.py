"""The dissertation's vector map (2.2.1)."""
