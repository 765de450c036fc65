"""The commands, the demo, and the runner for one machine."""
