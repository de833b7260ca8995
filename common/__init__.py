"""What the programs exchange (images, blocks, maps, graphs, their files) and the plumbing they share."""
