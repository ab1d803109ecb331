from unity_core.config.options.option import Option, gains_members, loses_members, lowered

OPTIONS = {
    "git_flow.protected_branches": Option(
        ["main", "master", "develop"], "Branches that Git Flow and the guard protect", weakens=loses_members
    ),
    "ip_boundary.trusted_hosts": Option(
        [], "Hosts, or host/owner prefixes, that may receive Unity's files", weakens=gains_members
    ),
    "read_before_edit.max_kilobytes": Option(200, "Past this size, read-before-edit only reminds", weakens=lowered),
}
