"""The process that sees one run through, the same under every launcher. Its stderr is the log."""

import sys
import traceback

from unity_core import files
from unity_core.errors import UnityError
from unity_dispatch import liveness, records
from unity_dispatch.run import headless, interactive, processes, terminal
from unity_dispatch.run.supervisor import Supervisor
from unity_dispatch.settle import Outcome


def _run(supervisor: Supervisor, record: records.DispatchRecord) -> None:
    if not record.active:
        if record.interactive and not supervisor.interruption():
            interactive.reopen(supervisor)
    elif unready := supervisor.make_ready():
        supervisor.settle(unready)
    elif record.interactive:
        interactive.run(supervisor)
    else:
        headless.run(supervisor)


def main(run_folder: str) -> None:
    with liveness.attending(records.load_run(run_folder)):
        supervisor = Supervisor(run_folder)
        with supervisor.editing() as record:
            record.machine, record.tmux_socket = records.THIS_MACHINE, terminal.own_socket(record)
        try:
            _run(supervisor, record)
        except Exception as error:
            traceback.print_exc()
            processes.end_all(record)
            supervisor.settle(Outcome("failed", f"The session could not be run: {error}"))
        finally:
            if record.tmux_socket:
                files.remove(record.tmux_socket)


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except UnityError as error:  # Whoever settles the run quotes the log.
        sys.exit(f"error: {error}")
