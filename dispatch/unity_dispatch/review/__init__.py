"""From finished work to a merged branch: what changed, and landing it."""
