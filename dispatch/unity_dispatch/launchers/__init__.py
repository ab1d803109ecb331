"""Where a run's runner is started. To add a place, write a `Launcher` and name it in this table."""

from unity_core.errors import UnityError
from unity_dispatch.launchers.launcher import Launcher
from unity_dispatch.launchers.slurm import Slurm
from unity_dispatch.launchers.tmux import Tmux

DEFAULT = "tmux"
LAUNCHERS: dict[str, Launcher] = {
    "tmux": Tmux(),
    "slurm": Slurm(),
}


def named(name: str) -> Launcher:
    if name not in LAUNCHERS:
        raise UnityError(f"There is no launcher named {name!r}.", fix=f"Choose one of:  {', '.join(LAUNCHERS)}")
    return LAUNCHERS[name]
