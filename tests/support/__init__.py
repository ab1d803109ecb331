"""Scratch homes, real git repositories, and the real client against a scripted API."""
