from unity_core.options.option import Option

MODES = ("enforce", "remind", "off")

OPTIONS = {
    "git_flow.protected_branches": Option(
        ["main", "master", "develop"], "Branches that Git Flow and the guard protect"
    ),
    "ip_boundary.trusted_hosts": Option([], "Hosts, or host/owner prefixes, that may receive Unity's files"),
    "read_before_edit.max_kilobytes": Option(200, "Past this size, read-before-edit only reminds"),
    "yolo.pause_seconds": Option(60, "How long YOLO waits for you before it takes the next task (3600 at most)"),
    "yolo.max_continuations": Option(50, "How many times YOLO may wake the model before it turns itself off"),
}
