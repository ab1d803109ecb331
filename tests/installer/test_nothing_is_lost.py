"""Random runs of edits, upstream changes, updates and rollbacks."""

import itertools
import random

import pytest

from tests.support.upstream import picture
from unity_core.config.edits import Edit
from unity_core.errors import UnityError
from unity_installer import configure, flow, uninstall
from unity_installer.apply import rollback
from unity_installer.target import open_target

NAMES = ["GUIDE.md", "commands/go.md", "commands/extra.md", "rules/unity.md"]


@pytest.mark.parametrize("seed", range(6))
def test_no_line_that_the_user_wrote_is_lost(repository, upstream, in_sandbox, seed):
    rng, serial, written = random.Random(seed), itertools.count(), []

    def with_new_line(path, line):
        lines = path.read_text().splitlines() if path.exists() else []
        lines.insert(rng.choice([0, len(lines), rng.randint(0, len(lines))]), line)
        return "\n".join(lines) + "\n"

    def edit_file():
        mine = [str(path.relative_to(repository)) for path in sorted(repository.path.rglob("*.mine"))]
        name = rng.choice([f".claude/{name}" for name in (*NAMES, ".env")] + mine)
        written.append(f"<user {next(serial)}>")
        repository.write(name, with_new_line(repository / name, written[-1]).replace("\n", rng.choice(["\n", "\r\n"])))

    def edit_settings():
        name = rng.choice([".claude/settings.json", ".claude/settings.local.json"])
        data = repository.read_json(name) if (repository / name).exists() else {}
        written.append(f"<user {next(serial)}>")
        data.setdefault("permissions", {}).setdefault("allow", []).append(written[-1])
        repository.write(name, data)

    def edit_gitignore():
        written.append(f"<user {next(serial)}>")
        repository.write(".gitignore", with_new_line(repository / ".gitignore", written[-1]))

    def change_upstream():
        name = rng.choice(NAMES)
        text = with_new_line(upstream / f"template/.claude/{name}", f"upstream {next(serial)}")
        allowed = {"permissions": {"allow": [f"Bash(tool{rng.randrange(3)})"]}}
        upstream.publish({name: rng.choice([text, text, text, None]), "settings.json": allowed})
        update()

    def update():
        flow.install(flow.InstallRequest("update", ["guard", "statusline"], print, target=str(repository)))

    def undo():
        try:
            rollback.rollback(str(repository))
        except UnityError as error:
            assert "no run to undo" in str(error)

    def choose():
        if (target := open_target(str(repository))).project.installed:
            configure.save(target.project, [Edit("set", "laws.no-tests", [rng.choice(["off", "enforce"])])])

    def remove():
        if (target := open_target(str(repository))).project.installed:
            uninstall.uninstall(target)

    actions = (
        [edit_file] * 5 + [change_upstream] * 4 + [undo] * 4 + [update, edit_settings, edit_gitignore, choose, remove]
    )
    update()
    for number in range(45):
        (action := rng.choice(actions))()
        files = picture(repository)
        everything = b"".join(file[0] for path, file in files.items() if ".unity-state" not in path)
        assert [line for line in written if line.encode() not in everything] == [], (number, action.__name__)
        assert b"<<<<<<<" not in everything
