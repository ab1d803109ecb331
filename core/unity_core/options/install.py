from unity_core.options.option import Option

OPTIONS = {
    "privacy": Option(True, "Turn off telemetry, error reports, surveys, /feedback, auto-update and attribution"),
}
