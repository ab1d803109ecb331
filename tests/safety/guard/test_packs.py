"""Each entry of a rule pack carries its own examples. No command here is run."""

import json
import random
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.sandbox import BIN
from unity_safety.guard import RULES, packs
from unity_safety.guard.packs import loading
from unity_safety.guard.packs.words import Words

PACKS = sorted(path.stem for path in Path(packs.FOLDER).glob("*.yml"))
FIELDS = {
    "programs", "rule", "runs", "unless", "unless_set", "confirmed", "args_from", "check", "would", "instead",
    "text", "files", "dialect", "says", "names", "stops", "passes",
}  # fmt: skip


def examples(pack):
    """Each command, with the rule that it breaks or "allow"."""
    content = loading.load(pack)
    for entry in content["entries"]:
        yield from ((command, entry.get("rule", content["rule"])) for command in entry["stops"].splitlines())
        yield from ((command, "allow") for command in entry["passes"].splitlines())


def tool_for(command):
    return "PowerShell" if re.match(r"[A-Z][a-z]+-[A-Z]", command) else "Bash"


@pytest.mark.parametrize("pack", PACKS)
def test_the_examples_get_their_verdicts(lived_in, pack):
    expected = dict(examples(pack))
    assert {command: lived_in.rule(command, tool=tool_for(command)) for command in expected} == expected


@pytest.mark.parametrize("pack", PACKS)
def test_a_pack_is_well_formed(pack):
    for fields in loading.load(pack)["entries"]:
        assert fields.keys() <= FIELDS
        assert all(isinstance(value, str) for value in fields.values()), fields
    entries = loading.entries(pack)
    assert {entry.rule for entry in entries} <= RULES.keys()


def test_the_index_is_what_the_packs_give():
    assert packs.packs_by_program() == loading.make_index(), "run scripts/pack-index"


@pytest.mark.parametrize("pack", PACKS)
def test_a_stopped_example_is_stopped_inside_a_shell_and_passes_as_a_mention(lived_in, pack):
    for command, rule in examples(pack):
        if rule != "allow" and tool_for(command) == "Bash":
            assert lived_in.rule(f"cd . && timeout 9 bash -c {shlex.quote(command)} 2>&1 | tail") == rule, command
            assert lived_in.rule(f"git commit -m {shlex.quote(command)}") == "allow", command


def test_a_question_says_what_would_be_lost_and_the_safer_form(lived_in):
    assert lived_in.findings("docker compose down -v")[0].reason.splitlines() == [
        "This would delete the volumes, with the databases and uploads in them: docker compose down -v",
        "Without -v the containers go and the data stays.",
    ]


def test_a_packs_rule_can_be_switched_off_or_one_command_allowed(lived_in):
    assert lived_in.rule("docker compose down -v", settings={"guard.rules.containers": False}) == "allow"
    settings = {"guard.allowed_commands": ["docker compose down -v"]}
    assert lived_in.rule("docker compose down -v && ls", settings=settings) == "allow"
    assert lived_in.rule("docker compose down -v && dropdb shop", settings=settings) == "database"


@pytest.mark.parametrize("damage", ["{", '{"source": "rule: other", "content": {"rule": "x", "entries": []}}', "[]"])
def test_a_stale_or_damaged_compiled_pack_changes_nothing(tmp_path, monkeypatch, damage):
    expected = loading.load("forge")
    shutil.copy(Path(packs.FOLDER, "forge.yml"), tmp_path)
    monkeypatch.setattr(loading, "FOLDER", str(tmp_path))
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__/forge.json").write_text(damage)
    assert loading.load("forge") == expected
    shutil.rmtree(tmp_path / "__pycache__")
    (tmp_path / "__pycache__").write_text("No folder can be made here.")
    assert loading.load("forge") == expected


def test_everyday_uses_of_packed_programs_load_no_yaml_and_no_sql_library(project):
    command = "docker ps; gh pr view; npm test; curl -s localhost:3000; psql -c 'SELECT 1'; kill 5"
    event = json.dumps({"cwd": str(project), "tool_name": "Bash", "tool_input": {"command": command}})
    for _ in range(2):
        done = project.sandbox.run(sys.executable, "-X", "importtime", BIN / "unity-hook", "guard", stdin=event)
    loaded = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "unity_safety.guard.packs.engine" in loaded
    assert loaded.isdisjoint({"ruamel.yaml", "sqlglot", "regex", "typing"})


@pytest.mark.parametrize(
    ("pattern", "line", "fits"),
    [
        ("volume rm", "--context prod volume rm a", True),
        ("volume rm", "run volume rm", False),
        ("down -v|--volumes", "down -tv", True),
        ("down -v", "down -V", False),
        ("down -v", "down -- -v", False),
        ("apply --auto-approve", "apply -auto-approve=true", True),
        ("apply --auto-approve", "apply -auto-approve=false", False),
        ("api -X=delete", "api -XDELETE a", True),
        ("... <delete>", "a b c batch-delete-image", True),
        ("... <delete>", "a list delete", False),
        ("... <delete>", "a --name delete", False),
        ("... <delete>", "a --quiet delete", True),
        ("rm !-n ~*.db", "rm a b.db", True),
        ("rm !-n ~*.db", "rm -n b.db", False),
        ("ab*ba", "aba", False),
    ],
)
def test_the_pattern_language(pattern, line, fits):
    assert Words(line.split()).fit(pattern) == fits


def test_no_mangled_example_crashes_a_check(lived_in):
    chance = random.Random(13)
    commands = [command for pack in PACKS for command, _ in examples(pack)]
    odd = ["", "-", "--", "-=", "=", "@", "@/", "$(x)", "*", "'['", "'('", "-f", "-c", "/", ":", "é", "$'\\n'", "''"]
    verdicts = set()
    for _ in range(1500):
        words = chance.choice(commands).split(" ")
        for _ in range(chance.randint(1, 3)):
            at = chance.randint(1, len(words))
            words[at : at + chance.randint(0, 2)] = [chance.choice(odd)]
        verdicts.add(lived_in.rule(" ".join(words)))
    assert {"allow", "database", "cloud"} <= verdicts <= {*RULES, "allow", "syntax", "unreadable"}
