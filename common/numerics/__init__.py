"""Arrays, compiling, short vectors, masks and peaks."""
