"""The process that sees one run through, the same in tmux, behind ssh and on a Slurm node. Its stderr is the log."""

from __future__ import annotations

import os
import socket
import sys
import traceback

from unity_core import files
from unity_dispatch import headless, interactive, processes, records, tmux
from unity_dispatch.supervisor import Supervisor


def main(run_folder: str) -> None:
    with records.lock(os.path.join(run_folder, records.RUNNER_LOCK)):
        supervisor = Supervisor(run_folder)
        with supervisor.editing() as record:
            record.machine, record.tmux_socket = socket.gethostname(), tmux.own_socket(record)
        try:
            if record.active:
                (interactive if record.interactive else headless).run(supervisor)
        except Exception as error:  # Only the runner has the webhook's token, so it must be the one to say so.
            traceback.print_exc()
            processes.end_all(record)
            supervisor.settle("failed", f"The session could not be run: {error}")
        finally:
            if record.tmux_socket:
                files.remove(record.tmux_socket)


if __name__ == "__main__":
    main(sys.argv[1])
