from unity_core.config.options.option import Option, switched_off

OPTIONS = {
    "privacy": Option(
        True,
        "Turn off telemetry, error reports, surveys, /feedback, auto-update and attribution",
        weakens=switched_off,
        personal=False,
    ),
}
