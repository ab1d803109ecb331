"""Shell scripts on the disk, and the scripts of package.json. No command here is run."""

import json
import random

import pytest

from tests.shell.test_parser import mutated
from unity_shell.effects import FileChange, Privilege


@pytest.mark.parametrize(
    "command",
    [
        "bash scripts/purge.sh",
        "sh -e scripts/purge.sh",
        "./scripts/purge.sh",
        "cd scripts && ./purge.sh",
        "source scripts/purge.sh",
        "timeout 5 scripts/purge.sh",
        "bash < scripts/purge.sh",
        "cp scripts/purge.sh /tmp/copy.sh; sh /tmp/copy.sh",
        "echo 'echo done' >> scripts/purge.sh; ./scripts/purge.sh",
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_a_script_is_followed_however_it_is_started(place, command, saved):
    place.write("scripts/purge.sh", saved('#!/usr/bin/env bash\nset -eu\nrm -rf "$HOME/Documents"\n').encode())
    assert place.deleted(command) == ["~/Documents"]


def test_an_effect_names_its_script_which_may_also_change_more(place):
    place.write("bin/install", '#!/bin/sh\ncd "$(dirname "$0")/.." && . ./bin/lib.sh && tidy "$1"\n')
    place.write("bin/lib.sh", 'tidy() { rm -rf "$1"; }\n')
    trace = place.follow("bin/install dist")
    (change,) = trace.effects
    assert (place.short(change.path), place.short(change.call.script)) == ("dist", "bin/install")
    assert trace.opaque_calls()


OPTIONS = {
    "case": 'case "$1" in --all) rm -rf data;; *) rm -rf dist;; esac',
    "if": 'if [ "${1:-}" = --all ]; then rm -rf data; else rm -rf dist; fi',
    "loop": 'd=dist; while [[ $# -gt 0 ]]; do case $1 in --all) d=data;; esac; shift; done; rm -rf "$d"',
    "getopts": 'd=dist; while getopts "av:" o; do case $o in a) d=data;; v) : ;; esac; done; rm -rf "$d"',
}


@pytest.mark.parametrize("name", OPTIONS)
def test_only_the_branch_that_the_arguments_choose_counts(place, name):
    place.write("clean.sh", OPTIONS[name])
    assert place.deleted("./clean.sh") == ["dist"]
    assert place.deleted("./clean.sh -v 2 -a" if name == "getopts" else "./clean.sh --all") == ["data"]


@pytest.mark.parametrize(
    "text",
    [
        "if then fi (",
        "\x7fELF\0\0 rm -rf /",
        "#!/usr/bin/env python3\nrm -rf /",
        'rm -rf "$(mystery)"',
        'cd "$(mystery)" && rm -rf * && git reset --hard',
        '[ -n "$CI" ] && rm -rf ~/Documents',
        "./build.sh",
        "a='eval $a'; eval $a",
        "echo " + "{a,b}" * 60,
        "( " * 5000,
        "true\n" * 900_000,
        "cmake -S . -Bout; cd out; rm -f CMakeCache",
    ],
    ids=lambda text: repr(text[:30]),
)
def test_a_script_that_is_too_hard_is_only_an_unknown_program(place, text):
    place.write("build.sh", text)
    trace = place.follow("./build.sh; rm after")
    assert {place.short(change.path) for change in trace.of(FileChange)} - {"out/CMakeCache"} == {"after"}
    assert len(trace.effects) <= 2
    assert trace.opaque_calls()


@pytest.mark.parametrize(
    ("start", "deleted"),
    [
        ('set -u; echo "$TOKEN"', ["data"]),
        (': "${TOKEN:?}"', ["data"]),
        ('if [ -z "$TOKEN" ]; then exit 1; fi', ["data"]),
        ('[ -n "$TOKEN" ] || exit 1', ["data"]),
        ('if [ -z "$CI" ]; then exit 0; fi', []),
        ('[ -n "$1" ] || exit 1', []),
    ],
)
def test_a_variable_that_a_script_demands_may_be_set_in_the_users_shell(place, start, deleted):
    place.write("reset.sh", f"{start}\nrm -rf data")
    assert place.deleted("sh reset.sh") == deleted


def test_an_unset_variable_in_a_script_gives_the_root(place):
    place.write("clean.sh", 'rm -rf "$OUT/usr"')
    assert place.deleted("sh clean.sh") == ["/usr"]
    assert place.deleted("OUT=out sh clean.sh") == ["out/usr"]


def test_a_call_behind_an_open_test_is_marked(place):
    place.write("setup.sh", "if ! command -v jq; then sudo a; fi\nwhich jq || sudo b\nmake && sudo c\nsudo d")
    privileges = place.follow("./setup.sh").of(Privilege)
    assert [each.call.args[0] for each in privileges if each.call.conditional] == ["a", "b"]


def test_installed_programs_are_known_by_name_and_settings_are_not_read(place):
    place.write("node_modules/.bin/rimraf", "#!/bin/sh\nexec node something.js")
    place.write(".env", "TARGET=secret")
    assert place.deleted("node_modules/.bin/rimraf dist; . ./.env; rm -r x/$TARGET") == ["dist", "x/<unknown>"]


def test_windows_scripts_are_followed(place):
    place.write("clean.ps1", "Remove-Item -Recurse $PSScriptRoot/a")
    place.write("clean.bat", "@echo off\r\nrd /s /q b\r\n")
    assert place.deleted(r".\clean.ps1; .\clean.bat", tool="powershell") == ["a", "b"]


@pytest.fixture
def packages(place):
    scripts = {
        "prewipe": "rm pre",
        "wipe": "rm wipe",
        "postwipe": "rm post",
        "test": "npm run clean:a",
        "loop": "npm run loop",
    }
    scripts |= {"clean:a": "rimraf a", "clean:b": "rm $npm_package_config_out", "prepare": "rm prepared"}
    place.write("package.json", json.dumps({"scripts": scripts, "config": {"out": "b"}, "workspaces": ["apps/*"]}))
    for name in ("web", "api"):
        place.write(f"apps/{name}/package.json", json.dumps({"name": f"@shop/{name}", "scripts": {"reset": "rm db"}}))
    place.write("src/main.js", "")
    return place


@pytest.mark.parametrize(
    ("command", "deleted"),
    [
        *[
            (f"{start} wipe", "pre wipe post")
            for start in ("npm run", "npm run-script -s", "pnpm", "pnpm run", "yarn", "yarn run", "bun", "bun run")
        ],
        ("cd src && npm run wipe -- more", "pre wipe more post"),
        ("pnpm wipe more", "pre wipe more post"),
        ("npm run wipe --ignore-scripts", "wipe"),
        ("node --run wipe", "wipe"),
        ("npm test", "a"),
        ("npm install", "prepared"),
        ("run-s 'clean:*'", "a b"),
        ("npm --prefix apps/web run reset", "apps/web/db"),
        ("npm run reset -w apps/web", "apps/web/db"),
        ("pnpm --filter @shop/web reset", "apps/web/db"),
        ("pnpm -F web exec rm x", "apps/web/x"),
        ("yarn workspace @shop/api reset", "apps/api/db"),
        ("pnpm -r run reset", "apps/api/db apps/web/db"),
        ("npx turbo run reset --filter='!@shop/api'", "apps/web/db"),
        ("yarn rimraf x", "x"),
        *[(line, "") for line in ("npm wipe", "bun test", "npm run", "npm run loop", "pnpm rm a", "yarn unlink a")],
    ],
)
def test_package_scripts(packages, command, deleted):
    assert packages.deleted(command) == deleted.split()


def test_a_pnpm_workspace_lists_its_members_in_its_own_file(packages):
    packages.write("package.json", "{}")
    packages.write("pnpm-workspace.yaml", "# ours\npackages:\n  - 'apps/**'\n  # none\ncatalog:\n  - src\n")
    assert packages.deleted("pnpm --filter './apps/w*' reset") == ["apps/web/db"]


def test_no_damaged_manifest_crashes_it_or_raises_a_question(packages):
    chance, text = random.Random(6), packages.folder.read("package.json")
    outcomes = set()
    odd = ["[]", '{"scripts": [1], "workspaces": {"packages": 3}}', '{"scripts": {"wipe": null}}', "[" * 100_000]
    for damaged in [*odd, *(mutated(text, chance) for _ in range(300))]:
        packages.write("package.json", damaged.encode("utf-8", "replace"))
        outcomes.add(bool(packages.deleted("npm run wipe; pnpm -r reset; run-p '*'")))
    assert outcomes == {True, False}


@pytest.mark.parametrize("command", ["npm run pristine", "./scripts/purge.sh", "make scrub"])
def test_allowing_a_command_allows_what_its_script_does(lived_in, command):
    assert lived_in.rule(command) != "allow"
    assert lived_in.rule(f"{command} && ls", settings={"guard.allowed_commands": [command]}) == "allow"
