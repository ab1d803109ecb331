"""The guard: parse a command, work out its effects without running it, and judge them against the project."""
