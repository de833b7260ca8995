"""What the commands share: options, tables, progress, reruns, `info` and `show`, and the cluster."""
