from unity_core.config.options.option import Option, lowered, switched_off

OPTIONS = {
    "undo.enabled": Option(True, "Save what a command would destroy, for `unity undo`", weakens=switched_off),
    "undo.max_megabytes": Option(1024, "How large this project's checkpoints may grow", weakens=lowered),
    "undo.max_days": Option(14, "How long a checkpoint is kept", weakens=lowered),
}
