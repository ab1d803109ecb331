"""What a session keeps across turns: notes, requests and progress."""
