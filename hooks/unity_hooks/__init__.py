"""`unity-hook`: a fresh process on every event, so it imports the standard library only, and late."""
