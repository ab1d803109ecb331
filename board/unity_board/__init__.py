"""`unity board`: one read-only page about the current project."""
