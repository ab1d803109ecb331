"""The steps that orient a session and keep its state."""
