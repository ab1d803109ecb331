from unity_core.config.options.option import Option, changed, raised, switched_off

OPTIONS = {
    "ledger.folder": Option("docs", "The folder that holds the ledger, from the project's root", weakens=changed),
    "verify.command": Option("", "The project's check, which finished work must pass", weakens=changed),
    "verify.timeout_seconds": Option(600, "How long that check may run before it counts as failed", weakens=raised),
    "yolo.commit": Option(True, "Whether YOLO commits each task that it closes", weakens=switched_off),
    "yolo.pause_seconds": Option(60, "How long YOLO waits for you before it takes the next task (3600 at most)"),
    "yolo.max_continuations": Option(
        50, "How many times YOLO may wake the model before it turns itself off", weakens=raised
    ),
    "yolo.max_hours": Option(8, "How long YOLO may run before it turns itself off", weakens=raised),
}
