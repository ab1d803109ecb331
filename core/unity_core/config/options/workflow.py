from unity_core.config.options.option import Option, changed, raised

OPTIONS = {
    "verify.command": Option("", "The project's check, which finished work must pass", weakens=changed),
    "yolo.pause_seconds": Option(60, "How long YOLO waits for you before it takes the next task (3600 at most)"),
    "yolo.max_continuations": Option(
        50, "How many times YOLO may wake the model before it turns itself off", weakens=raised
    ),
}
