"""What the hooks do, as `wiring` names it."""
