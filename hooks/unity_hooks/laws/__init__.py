"""The LAWs that a program can check. `edit`, `shell` and `reads` are hook steps; the rest are the checks.

A false refusal is worse than a miss: what a check cannot know, it lets through.
"""
