"""The pose method's matcher: links, binding, a second round that the pose guides, and colour."""
