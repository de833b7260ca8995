"""The pose method's first stage: finding the object or the scene, and its pyramid."""
