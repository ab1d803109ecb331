"""For each language, which of a file runs when the file does."""
