"""Parsing many transcripts on the other cores, while this process records them in order.

A helper reads the head of each of its files, and writes what it found to a pipe. The pipe holds it back, so memory
stays bounded. It changes nothing, and whatever it does not deliver is read in the usual way.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import threading
from collections import OrderedDict
from itertools import cycle
from typing import TYPE_CHECKING, BinaryIO

from unity_core.system import platforms
from unity_core.usage.transcript import BATCH, Reader

if TYPE_CHECKING:
    from unity_core.usage.transcript import Head, SessionFile

MAX_HELPERS = 4


class ReadAhead:
    """For use in `with`, with no lock held. Ask for the files in their order: those passed over are dropped."""

    def __init__(self, files: list[SessionFile]) -> None:
        self._files = list(dict.fromkeys(files))
        self._helpers: dict[int, BinaryIO] = {}
        self._waiting: OrderedDict[SessionFile, BinaryIO] = OrderedDict()

    def __enter__(self) -> ReadAhead:
        count = min(os.cpu_count() or 1, MAX_HELPERS, len(self._files))
        if count < 2 or platforms.WINDOWS or threading.active_count() > 1:  # A fork is safe only with one thread.
            return self
        try:
            for number in range(count):
                self._start_helper(self._files[number::count])
        except OSError:
            return self  # As under a limit on processes.
        self._waiting.update(zip(self._files, cycle(self._helpers.values())))
        return self

    def __exit__(self, *_: object) -> None:
        for pipe in self._helpers.values():
            pipe.close()  # That ends a helper at its next write.
        for pid in self._helpers:
            with contextlib.suppress(ChildProcessError):  # Whoever started this process may have it ignore SIGCHLD.
                os.waitpid(pid, 0)

    def _start_helper(self, files: list[SessionFile]) -> None:
        from_helper, to_parent = os.pipe()
        with open(to_parent, "wb") as pipe:
            if pid := os.fork():
                self._helpers[pid] = open(from_helper, "rb")  # noqa: SIM115
                return
            try:
                for descriptor in (from_helper, *(other.fileno() for other in self._helpers.values())):
                    os.close(descriptor)
                _help(files, pipe)
            finally:
                os._exit(0)

    def head_of(self, file: SessionFile) -> Head | None:
        head = None
        while file in self._waiting:
            _, pipe = self._waiting.popitem(last=False)
            try:
                head = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                head = None
        return head


def _help(files: list[SessionFile], pipe: BinaryIO) -> None:
    for file in files:
        try:
            head = Reader(file, {}).head(BATCH)
        except OSError:
            head = None  # Whoever reads it next reports that.
        pickle.dump(head, pipe)
        pipe.flush()
