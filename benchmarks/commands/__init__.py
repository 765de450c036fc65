"""The time and memory of each command, at a usual size and at ten times that."""
