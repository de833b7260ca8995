"""HDF5, images, atomic writes, and finding inputs."""
