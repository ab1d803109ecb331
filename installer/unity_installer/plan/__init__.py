"""Deciding what a run would change. Nothing here writes."""
