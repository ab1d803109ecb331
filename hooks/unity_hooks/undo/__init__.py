"""The steps that save what a command would destroy, and tell of what it did destroy."""
