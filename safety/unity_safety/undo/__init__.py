"""Saving what a command would destroy, and telling of what it did destroy."""
