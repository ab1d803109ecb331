"""One adapter for each agent. Nothing else reads what a client sends to a hook.

All but Claude Code's have `read(event, data)`, which gives the actions of a tool call and may add to the event, and
`write(reply, event)`. `unity_hooks.other_clients` does what they share.
"""
