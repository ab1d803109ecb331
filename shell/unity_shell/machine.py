"""Where a call runs: here, or on a host, in a container or in a pod that the command reaches."""

from unity_shell.disk import Disk

HERE, HOST, CONTAINER, POD = "here", "host", "container", "pod"


class Machine:
    """Of another machine's files, only those that the command itself makes are known."""

    def __init__(self, kind: str, name: str, home: str, temp: str = "/tmp") -> None:
        self.kind = kind
        self.name = name
        self.home = home
        self.temp = temp
        self.disk = Disk(visible=kind == HERE)
