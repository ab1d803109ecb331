"""Whole-process time and memory, with the contenders interleaved so that they share the machine's load."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass


@dataclass
class Sample:
    seconds: float
    megabytes: float


def run_once(command, *, stdin=b"", cwd=None, env=None, check=True):
    # GNU time starts the command from a tiny process; a child of this one would inherit its peak memory.
    with tempfile.NamedTemporaryFile() as peak:
        measured = ["/usr/bin/time", "--format=%M", f"--output={peak.name}", *map(os.fspath, command)]
        started = time.perf_counter()
        subprocess.run(measured, input=stdin, cwd=cwd, env=env, capture_output=True, check=check)
        return Sample(time.perf_counter() - started, int(peak.read().split()[-1]) / 1024)


def race(contenders, rounds=20):
    """For each name, the best time and the highest memory of its function, which returns a Sample."""
    samples = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            samples[name].append(contender())
    return {
        name: Sample(min(sample.seconds for sample in taken), max(sample.megabytes for sample in taken))
        for name, taken in samples.items()
    }


def report(results, baseline):
    for name, sample in results.items():
        ratio = sample.seconds / results[baseline].seconds
        print(f"{name:<44}{sample.seconds * 1000:9.1f} ms{ratio:8.2f} x{sample.megabytes:8.1f} MB")
    print()
