from unity_core.config.options.option import Option, changed

OPTIONS = {
    "dispatch.setup": Option("", "A command that makes a new worktree ready to run, such as `npm ci`", weakens=changed),
}
