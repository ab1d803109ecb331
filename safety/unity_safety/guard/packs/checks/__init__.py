"""What an entry's `check` may name. Each module has `check(use, entry)`, which returns a `Loss` or None."""
