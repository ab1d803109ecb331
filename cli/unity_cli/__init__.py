"""The `unity` command."""
