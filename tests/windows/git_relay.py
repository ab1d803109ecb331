"""A stand-in git.exe for Wine, which relays its arguments and streams to Linux git over loopback.

python git_relay.py make LAUNCHER OUT    writes git.exe from pip's t64.exe
python git_relay.py serve PREFIX         the Linux side
"""

import contextlib
import io
import json
import os
import re
import socket
import struct
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

ADDRESS = ("127.0.0.1", 47001)
STDIN, STDOUT, STDERR, EXIT, CALL = range(5)
HEADER = struct.Struct("!BI")


def send(link, kind, data):
    link.sendall(HEADER.pack(kind, len(data)) + data)


def frames(link):
    file = link.makefile("rb")
    while len(header := file.read(HEADER.size)) == HEADER.size:
        kind, size = HEADER.unpack(header)
        yield kind, file.read(size)


def pump(descriptor, link, kind, lock, translate=bytes):
    with contextlib.suppress(OSError):
        data = True
        while data:
            data = os.read(descriptor, 65536)
            with lock:
                send(link, kind, translate(data))


def in_background(function, *args):
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread


def relay():
    link = socket.create_connection(ADDRESS)
    env = {name: value for name, value in os.environ.items() if name.startswith("GIT_")}
    send(link, CALL, json.dumps([sys.argv[1:], os.getcwd(), env | {"HOME": os.path.expanduser("~")}]).encode())
    in_background(pump, 0, link, STDIN, threading.Lock())
    for kind, data in frames(link):
        if kind == EXIT:
            os._exit(int(data))
        stream = (sys.stdout if kind == STDOUT else sys.stderr).buffer
        stream.write(data)
        stream.flush()


def feed(incoming, stdin):
    with contextlib.suppress(OSError), stdin:
        for _, data in incoming:
            if not data:
                break
            stdin.write(data)


def run_git(link, drive):
    def to_linux(text):
        return re.sub(r"(?is)(^|=|file://)/?c:([\\/].*)", lambda m: m[1] + drive + m[2].replace("\\", "/"), text)

    def to_windows(data):
        return data if "cat-file" in args else data.replace(drive.encode(), b"C:")

    incoming, lock, pipe = frames(link), threading.Lock(), subprocess.PIPE
    args, cwd, env = json.loads(next(incoming)[1])
    env = {name: to_linux(value) for name, value in env.items()} | {"PATH": "/usr/bin:/bin"}
    git = subprocess.Popen(
        ["git", *map(to_linux, args)], cwd=to_linux(cwd), env=env, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0
    )
    in_background(feed, incoming, git.stdin)
    streams = ((git.stdout, STDOUT), (git.stderr, STDERR))
    for thread in [in_background(pump, stream.fileno(), link, kind, lock, to_windows) for stream, kind in streams]:
        thread.join()
    with contextlib.suppress(OSError):
        send(link, EXIT, str(git.wait()).encode())


def serve(prefix):
    server = socket.create_server(ADDRESS)
    while True:
        in_background(run_git, server.accept()[0], f"{prefix}/drive_c")


def make(launcher, out):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.write(__file__, "__main__.py")
    Path(out).write_bytes(Path(launcher).read_bytes() + b"#!C:\\py\\python.exe -IS\n" + packed.getvalue())


if __name__ == "__main__":
    if os.name == "nt":
        relay()
    else:
        {"serve": serve, "make": make}[sys.argv[1]](*sys.argv[2:])
