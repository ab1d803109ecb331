"""PowerShell: a reader for its tokens, and an interpreter that follows a script without running it."""
