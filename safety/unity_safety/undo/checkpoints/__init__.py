"""Checkpoints: what commands destroyed, kept outside the project for `unity undo`."""
