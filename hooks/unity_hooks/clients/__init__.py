"""One adapter for each agent. Nothing else reads what a client sends to a hook."""
