"""The process that sees one run through, the same in tmux, behind ssh and on a Slurm node. Its stderr is the log."""

from __future__ import annotations

import os
import socket
import sys

from unity_core import files
from unity_dispatch import headless, interactive, records, tmux
from unity_dispatch.supervisor import Supervisor


def main(run_folder: str) -> None:
    with records.lock(os.path.join(run_folder, records.RUNNER_LOCK)):
        supervisor = Supervisor(run_folder)
        with supervisor.editing() as record:
            record.machine, record.tmux_socket = socket.gethostname(), tmux.own_socket(record)
        try:
            if record.active:
                (interactive if record.interactive else headless).run(supervisor)
        except OSError as error:
            supervisor.settle("failed", f"The session could not be run: {error}")
        finally:
            if record.tmux_socket:
                files.remove(record.tmux_socket)


if __name__ == "__main__":
    main(sys.argv[1])
