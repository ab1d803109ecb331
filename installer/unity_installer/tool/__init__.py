"""The tool itself on this machine: its bootstrap, upgrade and removal."""
