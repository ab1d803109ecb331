import errno
import fcntl
import os
import sys
from pathlib import Path

import platformdirs
import psutil
import pytest

from tests.support.sandbox import unavailable, wait_for
from unity_core import files
from unity_core.check import run_check
from unity_core.system import folders, locks
from unity_installer import locking


@pytest.mark.parametrize("value", [None, "/elsewhere", "", "relative"])
def test_the_folders_are_the_ones_that_platformdirs_names(monkeypatch, value):
    for kind in ("state", "config", "cache"):
        if value is not None:
            monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", value)
        assert getattr(folders, kind)() == getattr(platformdirs, f"user_{kind}_dir")("unity-workflow", appauthor=False)


HOLDERS = [locks.exclusive, lambda path, *seconds: locking.held(Path(path), *seconds)]


@pytest.mark.parametrize("other", HOLDERS)
@pytest.mark.parametrize("hold", HOLDERS)
def test_a_held_lock_gives_up_and_says_which(tmp_path, hold, other):
    path = str(tmp_path / "new/folder/lock")
    with hold(path), pytest.raises(locks.LockBusy, match="new/folder/lock"), other(path, 0.02):
        pass
    with other(path, 0):
        pass


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
@pytest.mark.parametrize("hold", HOLDERS)
def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch, code, hold):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(locks.LockError, match="has no working locks"), hold(str(tmp_path / "lock")):
        pass
    with locks.if_possible(str(tmp_path / "lock")):
        pass


@pytest.mark.parametrize("hold", HOLDERS)
def test_what_root_writes_in_anothers_folder_is_theirs(tmp_path, hold):
    if os.geteuid():
        unavailable("only root can give a file away")
    os.chown(tmp_path, 4321, 4321)
    files.write_atomic(str(tmp_path / "a/b/state"), "x")
    with hold(str(tmp_path / "c/lock")):
        assert {path.stat().st_uid for path in tmp_path.rglob("*")} == {4321}


def test_a_check_gives_the_end_of_its_output_without_secrets(repository):
    repository.write(".env", "API_KEY=opensesame\n")
    result = run_check("seq 100000; source .env; echo $API_KEY >&2; exit 3", str(repository), 60)
    assert (result.passed, result.outcome) == (False, "failed with exit code 3")
    assert result.tail.endswith("100000\n[secret]") and len(result.tail) < 4100


def test_a_check_that_is_ended_takes_its_children_along(repository):
    noted = repository / "pid"
    command = f"{sys.executable} -c 'import time; time.sleep(600)' & echo $! >pid; wait"
    result = run_check(command, str(repository), 60, should_stop=lambda: noted.exists() and noted.read_text())
    assert result.exit_code is None and not result.passed
    child = int(noted.read_text())
    wait_for(lambda: not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE)
    assert run_check("sleep 600", str(repository), 0.1).outcome.startswith("was ended")
