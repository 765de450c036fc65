"""The live networks. Each is a thin connection loop around its parser in `formats`."""
