"""Compares the packs with the real programs. `scripts/compare-packs` runs it. The guard only judges the commands."""

import os
import re
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from tests.real_programs.tables import Programs
from tests.support.guard import Setting
from tests.support.sandbox import Sandbox
from unity_core.wording import words_in
from unity_safety.guard import packs
from unity_safety.guard.packs import loading
from unity_safety.guard.packs.words import DELETING, REMOVING, Words

PROGRAMS = "aws kubectl helm tofu docker docker-compose gh rclone restic supabase firebase wrangler prisma npm"
VERBS = DELETING | REMOVING | {"reset", "forget", "bulkdelete", "deletefile"}
DRY_RUNS = ("--dry-run", "--dryrun")
# Each line is a pattern of commands that may pass, although they are named as if they destroyed something.
MAY_PASS = [
    line.partition("#")[0].strip() for line in Path(__file__).with_name("may-pass.txt").read_text().splitlines()
]


def has_flag(text, flag):
    return bool(re.search(rf"(?<![\w-])-?{re.escape(flag[1:])}(?![\w-])", text))


def compare(program, commands, setting):
    """What is wrong, a line for each."""
    content = loading.load(packs.packs_by_program()[program])
    entries = [entry for entry in content["entries"] if program in entry["programs"].split()]
    # aws has thousands of commands that differ only in their noun, so one of each verb stands for its service's others.
    paths = [path for path in commands if not any(fnmatchcase(f"{program} {path}", each) for each in MAY_PASS)]
    kinds = {(path.split()[0], words_in(path.split()[1])[0]) if program == "aws" else path: path for path in paths}
    for path in kinds.values():
        line = f"{program} {path} remote:name"
        findings = setting.findings(line)
        verbs = words_in(path.split()[1])[:2] if program == "aws" else words_in(path)
        if not findings and not VERBS.isdisjoint(verbs) and not _is_reading(path):
            yield f"missing: {program} {path}"
        if findings:
            yield from _dry_runs(line, commands[path](), setting)
            for flag in re.findall(r"(?<![\w`] )(?<![\w-])--[a-z][\w-]+|(?<=with )--[a-z][\w-]+", findings[0].instead):
                if not has_flag(commands[path](), flag):
                    yield f"advice names a flag that it lacks: {program} {path} {flag}"
    words = {word for path in commands for word in path.split()}
    for entry in entries:
        for example in entry["stops"].splitlines():
            args = example.removeprefix("npx ").split()
            if args[0] == program and "compose" not in args and words.isdisjoint(Words(args[1:]).operands[:3]):
                yield f"an example names no real command: {example}"
        for pattern in entry.get("runs", "").splitlines() if len(entry["programs"].split()) == 1 else ():
            if not any(Words([*path.split(), "a:b", "a:b"]).fit(_command_of(pattern)) for path in commands):
                yield f"a pattern fits no real command: {program} {pattern}"


def _is_reading(path):
    return words_in(path.split()[-1])[0] in ("get", "list", "describe", "view", "ls")


def _command_of(pattern):
    """Without its options and operands."""
    return " ".join([term for term in pattern.split() if term[0] not in "-~!" and "://" not in term][:2])


def _dry_runs(line, flags, setting):
    for flag in DRY_RUNS:
        passes, has_it = setting.rule(f"{line} {flag}") == "allow", has_flag(flags, flag)
        if passes != has_it:
            yield f"{'passes with a flag that it lacks' if passes else 'stopped in a dry run'}: {line} {flag}"


def main(folder, *chosen):
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(Sandbox(scratch))
        os.environ["HOME"] = str(setting.sandbox.home)
        programs, faults = Programs(folder, setting.sandbox), 0
        for program in chosen or PROGRAMS.split():
            commands = programs.commands(program)
            found = list(compare(program, commands, setting))
            print(f"\n{program}: {len(commands):,} commands, {len(found)} to mend", *found, sep="\n  ", flush=True)
            faults += len(found) + (not commands)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
