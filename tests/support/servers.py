"""An sshd and a one-node Slurm of the tests' own, with their own keys, ports and folders."""

import ctypes
import getpass
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.sandbox import require, unavailable, wait_for

CLONE_NEWNET = 0x40000000


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def daemon(log, *command, env=None):
    with open(log, "ab") as output:
        process = subprocess.Popen(command, env=env or {}, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        yield
    finally:
        family = [*psutil.Process(process.pid).children(recursive=True), psutil.Process(process.pid)]
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        process.wait()


@contextmanager
def ssh_host(near, far):
    """`ssh box` from the sandbox `near` logs in to the sandbox `far`, whose variables are set by its profile."""
    ssh, sshd, folder, port = require("ssh"), require("sshd"), far.root, free_port()
    for key in ("host-key", "user-key"):
        far.run(require("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in far.env.items())
    (far.home / ".profile").write_text(f"echo 'Welcome! {{\"not\": json'\n{exports}")
    (folder / "sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host-key\nAuthorizedKeysFile {folder}/user-key.pub\n"
        f"PidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\nSetEnv HOME={far.home} SHELL=/bin/bash\n"
    )
    (folder / "known-hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host-key.pub').read_text()}")
    (folder / "ssh.conf").write_text(
        f"Host box\nPort {port}\nHost down\nPort {free_port()}\nHost *\nHostName 127.0.0.1\n"
        f"IdentityFile {folder}/user-key\nIdentitiesOnly yes\nUserKnownHostsFile {folder}/known-hosts\n"
        "KexAlgorithms curve25519-sha256\n"  # The default takes far longer for each connection.
    )
    # ssh finds its configuration through the password database, not through HOME.
    (near.bin / "ssh").write_text(f'#!/bin/sh\nexec {ssh} -F {folder}/ssh.conf "$@"\n')
    (near.bin / "ssh").chmod(0o755)
    command = [sshd, "-D", "-e", "-f", str(folder / "sshd.conf")]
    if os.getuid() == 0 and not os.path.isdir("/run/sshd"):
        # As root, sshd insists on that folder. It gets one in a mount namespace of its own.
        if subprocess.run([require("unshare"), "--mount", "true"], capture_output=True).returncode:
            unavailable("sshd needs /run/sshd, or the privilege to make a mount namespace")
        script = 'mount -t tmpfs -o mode=755 tmpfs /run && mkdir /run/sshd && exec "$@"'
        command = [require("unshare"), "--mount", "sh", "-c", script, "sh", *command]
    with daemon(log := folder / "sshd.log", *command, env={"PATH": "/usr/bin:/bin"}):
        wait_for(lambda: "Server listening" in log.read_text(), describe=log.read_text)
        yield


@contextmanager
def own_network():
    """Move this thread, and all that it starts, to a network with two loopback addresses.

    Slurm cannot resolve 127.0.0.1 on a machine that has no other address.
    """
    ip = require("ip")
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as original:
        if libc.unshare(CLONE_NEWNET):
            unavailable("this needs the privilege to make a network namespace")
        try:
            subprocess.run([ip, "link", "set", "lo", "up"], check=True)
            subprocess.run([ip, "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
            yield
        finally:
            assert libc.setns(original.fileno(), CLONE_NEWNET) == 0


@contextmanager
def slurm_cluster():
    """Gives the variables with which Slurm's commands find it."""
    munged, slurmctld, slurmd, sinfo = map(require, ("munged", "slurmctld", "slurmd", "sinfo"))
    with ExitStack() as stack:
        stack.enter_context(own_network())
        folder = Path(tempfile.mkdtemp(prefix="unity-slurm-"))  # A socket's path must be short.
        stack.callback(shutil.rmtree, folder)
        (folder / "munge.key").write_bytes(os.urandom(64))
        (folder / "munge.key").chmod(0o600)
        (folder / "spool").mkdir()
        node, user, log = socket.gethostname().partition(".")[0], getpass.getuser(), folder / "log"
        (folder / "slurm.conf").write_text(
            f"ClusterName=test\nSlurmctldHost={node}(127.0.0.1)\nSlurmUser={user}\nSlurmdUser={user}\n"
            f"AuthInfo=socket={folder}/munge\nStateSaveLocation={folder}/state\nSlurmdSpoolDir={folder}/spool\n"
            f"SlurmctldPidFile={folder}/slurmctld.pid\nSlurmdPidFile={folder}/slurmd.pid\nMailProg=/bin/true\n"
            "ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\nReturnToService=2\n"
            "SlurmdParameters=config_overrides\nSchedulerParameters=batch_sched_delay=0,sched_interval=1\n"
            f"NodeName={node} NodeAddr=127.0.0.1 CPUs=1\nPartitionName=main Nodes=ALL Default=YES State=UP\n"
        )
        env = {"SLURM_CONF": str(folder / "slurm.conf")}
        files = [f"--{name}={folder}/munge.{name[:-5]}" for name in ("key-file", "pid-file", "seed-file")]
        stack.enter_context(daemon(log, munged, "--foreground", "--force", f"--socket={folder}/munge", *files))
        wait_for((folder / "munge").exists, describe=log.read_text)
        for program in (slurmctld, slurmd):
            stack.enter_context(daemon(log, program, "-D", env=env))
        wait_for(
            lambda: subprocess.run([sinfo, "-h", "-o", "%t"], env=env, capture_output=True).stdout.strip() == b"idle",
            describe=log.read_text,
        )
        yield env
