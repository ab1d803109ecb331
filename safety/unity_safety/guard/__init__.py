"""The guard's rules. They stand apart from its settings, which most commands never need to load."""

DENY, ASK = "deny", "ask"


class Rule:
    """`check` names a module of `unity_safety.guard.rules`, which is loaded only for a command that has one of `on`.

    `on` names types of effect. `Call` is any program, and `Remote` any effect on another machine.
    """

    def __init__(self, verdict: str, harm: str, check: str, on: str, *, fixed: bool = False) -> None:
        self.verdict = verdict
        self.harm = harm  # Completes "This would".
        self.check = check
        self.on = on.split()
        self.fixed = fixed  # It has no switch, and holds even with the guard off.


_SETTINGS = "SettingChange UnityCommand UnityRemoval FileChange GitFileChange FolderCopy Creation Discard"

RULES = {
    "project-root": Rule(DENY, "delete the project, or all that is in it", "files", "FileChange"),
    "git-dir": Rule(DENY, "destroy the repository's history", "files", "FileChange"),
    "claude-dir": Rule(DENY, "delete the project's Claude Code folder", "files", "FileChange"),
    "home": Rule(DENY, "delete the home folder, or all that is in it", "files", "FileChange"),
    "system-path": Rule(DENY, "delete a system path", "files", "FileChange"),
    "protected-path": Rule(DENY, "delete or overwrite a path that the user protected", "files", "FileChange"),
    "outside-project": Rule(ASK, "delete or wipe something outside the project", "files", "FileChange"),
    "unknown-target": Rule(ASK, "delete recursively, and the target cannot be worked out", "files", "FileChange"),
    "privilege": Rule(DENY, "run something as another user", "privilege", "Privilege"),
    "disk": Rule(DENY, "write to or format a disk", "devices", "DiskErasure FileChange"),
    "recursive-permissions": Rule(
        DENY, "change the permissions or owner of everything in a system path or home", "permissions", "FileChange"
    ),
    "git-discard": Rule(ASK, "discard work that is not committed", "git_work", "Discard"),
    "git-stash": Rule(ASK, "drop stashed work", "git_work", "Discard"),
    "protected-branch": Rule(ASK, "force-push or delete a protected branch", "branches", "BranchLoss"),
    "unmerged-commits": Rule(ASK, "drop commits that no other branch has", "branches", "BranchLoss"),
    "git-history": Rule(ASK, "rewrite all history, or remove the way back", "history", "HistoryRewrite ReflogExpiry"),
    "other-machine": Rule(ASK, "destroy something on another machine", "other_machine", "Remote"),
    "credentials": Rule(ASK, "print a private key or a cloud credential", "credentials", "FileRead"),
    "guard-off": Rule(ASK, "switch the guard off, or change the settings that it depends on", "settings", _SETTINGS),
    "loosening": Rule(ASK, "loosen a LAW or a limit that binds the model", "settings", _SETTINGS, fixed=True),
    "own-pass": Rule(DENY, "let a stopped command through, which only the user may", "settings", _SETTINGS, fixed=True),
    "sending": Rule(ASK, "open a pull request, or change where you are notified", "settings", _SETTINGS, fixed=True),
    "database": Rule(ASK, "destroy data in a database, a queue or a search index", "packs", "Call"),
    "containers": Rule(ASK, "delete volumes or virtual machines, or containers in bulk", "packs", "Call"),
    "cluster": Rule(ASK, "delete from a cluster, or take it out of service", "packs", "Call"),
    "infrastructure": Rule(ASK, "destroy managed infrastructure, or the record of it", "packs", "Call"),
    "cloud": Rule(ASK, "delete something in a cloud or on a hosting platform", "packs", "Call"),
    "storage": Rule(ASK, "delete stored objects, snapshots or backups", "packs", "Call"),
    "forge": Rule(ASK, "delete something on a forge or in CI", "packs", "Call"),
    "secret-store": Rule(ASK, "delete secrets or keys", "packs", "Call"),
    "unpublish": Rule(ASK, "withdraw something that was published", "packs", "Call"),
    "service": Rule(ASK, "have a service delete something", "packs", "Call"),
    "downloaded-script": Rule(ASK, "run a script from the network that nobody has read", "packs", "Call"),
    "broad-kill": Rule(ASK, "end processes by a name that others' work has too", "packs", "Call"),
    "machine": Rule(ASK, "shut the machine down, or take away what it needs to work", "packs", "Call"),
}
