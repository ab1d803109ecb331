"""Bash: a parser, and an interpreter that follows a script without running it."""
