"""What the commands and the hooks share.

Hooks import this on every event, so paths are plain strings and `pathlib`, `typing` and `dataclasses` stay out.
"""
