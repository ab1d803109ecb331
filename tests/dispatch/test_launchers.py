import os
import signal
import subprocess

import psutil
import pytest

from tests.support.api import say
from tests.support.dispatcher import Hold
from unity_core.errors import UnityError
from unity_dispatch import api as dispatch_api
from unity_dispatch import launchers


class Background:
    """The example of docs/extending.md."""

    queues = False

    def check(self, options):
        if options:
            raise UnityError("background takes no launcher options.")

    def launch(self, launch):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return str(subprocess.Popen(launch.command, env=launch.environment, start_new_session=True, **quiet).pid)

    def alive(self, jobs):
        return {job: "" for job in jobs if psutil.pid_exists(int(job))}

    def cancel(self, job):
        os.kill(int(job), signal.SIGTERM)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_launcher_takes_one_class_and_one_line(dispatch, sandbox, repository, api, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(sandbox.env))
    monkeypatch.setitem(launchers.LAUNCHERS, "background", Background())
    api.script(hold := Hold(say("From the background.")))
    started = dispatch_api.start(dispatch_api.Request("Task.", "job", str(repository), launcher="background"))
    assert (started["status"], started["launcher"]) == ("running", "background")
    hold.release()
    [entry] = dispatch_api.wait(["job"], 60, "", for_all=True)["settled"]
    assert entry["summary"] == "From the background."
