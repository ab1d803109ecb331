"""Carrying out a plan, with a journal and a backup, and taking it back."""
