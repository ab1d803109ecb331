"""Random edits, commands and undos."""

import random
import shlex

import pytest

from tests.safety.undo.scene import picture
from unity_safety.undo.checkpoints import saving

NAMES = [
    "a",
    "b c",
    "d",
    "d/e",
    "d/f",
    "d/f/g",
    "src",
    "src/main.py",
    "src/util.py",
    ".env",
    "private",
    "private/plan.md",
]
COMMANDS = [
    "rm -rf {0}",
    "rm -rf {0} {1}",
    "echo {text} > {0}",
    "cp -r {0} {1}",
    "mv {0} {1}",
    "mv {0} {1}; rm -rf {1}",
    "rm -rf {0}; mkdir -p {0}; echo {text} > {0}/e",
    "rm -rf {0}; echo {text} > {0}",
    "rm -rf {0}; ln -s {1} {0}",
    "sed -i s/^/{text}/ {0}",
    "git checkout -q -- {0}",
    "git clean -fdq",
    "git reset -q --hard",
]


def contents(shown):
    return {content[1] for content in shown.values() if isinstance(content, tuple) and content[1] is not True}


def without_folders(shown):
    return {name: content for name, content in shown.items() if content[1:] != (True,)}


@pytest.mark.parametrize("seed", range(6))
def test_no_byte_is_lost(scene, monkeypatch, seed):
    if seed % 3 == 2:
        monkeypatch.setattr(saving, "MAX_COMPARED", 0)
    chance, folder = random.Random(seed), scene.folder

    def edit_by_hand():
        path = folder / chance.choice(NAMES)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{chance.random()}\n")
        except OSError:
            pass  # A file where a folder is needed, or the reverse.

    for _ in range(14):
        edit_by_hand()
        edit_by_hand()
        if chance.random() < 0.15:
            folder.git("add", "-A", "--", ".", ":!.claude", expect=None)
            folder.git("commit", "-qm", "Work", expect=None)
        names = map(shlex.quote, chance.sample(NAMES, 2))
        command = chance.choice(COMMANDS).format(*names, text=chance.random())
        is_hidden = chance.random() < 0.4
        story = f"{command}, {is_hidden=}"
        before, known = picture(folder), len(scene.losses())
        if scene.before(line := scene.hidden(command) if is_hidden else command).decision == "deny":
            continue
        scene.execute(line)
        scene.stop()
        taken = contents(before) - contents(picture(folder))
        if len(scene.losses()) == known:
            assert not taken, story
            continue
        if chance.random() < 0.5:
            edit_by_hand()
        later = picture(folder)
        done = scene.undo(scene.losses()[0].id)
        restored = picture(folder)
        assert taken <= contents(restored), story
        for name in done.loss.files:
            assert name.endswith("/") or restored.get(name) == before.get(name), story
        if done.saved_as and chance.random() < 0.6:
            scene.undo(done.saved_as)
            assert without_folders(picture(folder)) == without_folders(later), story
        else:
            assert contents(later) <= contents(restored) | scene.stored(), story
