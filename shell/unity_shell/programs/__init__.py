"""Models of programs: what each would do, and what it would print. `shell.models` says which is for which."""
