from unity_core.options.option import Option

MODES = ("enforce", "remind", "off")

OPTIONS = {
    "git_flow.protected_branches": Option(
        ["main", "master", "develop"], "Branches that Git Flow and the guard protect"
    ),
    "yolo.pause_seconds": Option(60, "How long YOLO waits for you before it takes the next task"),
}
