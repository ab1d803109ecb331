"""Starts named Claude Code sessions and follows them."""
