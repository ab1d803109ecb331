from unity_core.options.option import Option

OPTIONS = {
    "guard.enabled": Option(True, "Check shell commands before they run"),
}
