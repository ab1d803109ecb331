from unity_core.config.options.option import Option, changed

OPTIONS = {
    "dispatch.setup": Option("", "A command that makes a new worktree ready to run, such as `npm ci`", weakens=changed),
    "dispatch.check_minutes": Option(30, "How long a dispatch's check or set-up command may take (0 for a week)"),
}
