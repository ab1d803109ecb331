"""Finding out whether Unity is in force."""
