"""Puts the template into a project and keeps it current."""
