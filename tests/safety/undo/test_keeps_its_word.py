"""Random commands, scripts, file tools, edits by hand and undos, in a project with a small store.

After every step, each version that git lacked is on the disk, comes back, or was named as lost. For a long run:

    UNDO_EXAMPLES=300 scripts/test -n0 --timeout 0 tests/safety/undo/test_keeps_its_word.py
"""

import hashlib
import itertools
import os
import shlex
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.safety.undo.scene import Scene, furnish, picture
from tests.support.sandbox import Sandbox
from unity_core.errors import UnityError
from unity_safety.undo.checkpoints import checkpoint, saving

FILES = [
    "a", "b c", "d/e", "d/f/g", "src/main.py", "src/util.py", ".env", "private/plan.md", "data/rows.csv",
    "data/set/1.bin", "data/set/2.bin", "build/out.js", "build/.env", "lib/README.md", "lib/new.txt",
]  # fmt: skip
PLACES = [*FILES, "d", "d/f", "src", "private", "data", "data/set", "build"]
COMMANDS = [
    "rm -rf {0}",
    "rm -rf {0} {1}",
    "echo {text} > {0}",
    "echo {text} >> {0}",
    "cp -r {0} {1}",
    "mv {0} {1}",
    "mv {0} {1}; rm -rf {1}",
    "rm -rf {0}; mkdir -p {0}; echo {text} > {0}/e",
    "rm -rf {0}; echo {text} > {0}",
    "rm -rf {0}; ln -s {1} {0}",
    "sed -i s/^/{text}/ {0}",
    "git checkout -q -- {0}",
    "git clean -fdq",
    "git clean -fdqx {0}",
    "git reset -q --hard",
    "git stash -qu",
    "git add -A src d && git commit -qm {text}",
]
EXAMPLES = int(os.environ.get("UNDO_EXAMPLES", "6"))


def digest(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture(scope="module")
def lived_in_project(installed_once, tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("lived-in")).folder("work/app")
    shutil.copytree(installed_once, project, dirs_exist_ok=True)
    library = project.sandbox.repository("work/library")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    project.git("config", "submodule.recurse", "true")
    project.unity("config", "set", "undo.max_megabytes", "2")
    project.unity("config", "set", "laws.read-before-edit", "off")
    furnish(project)
    return project


class Session(RuleBasedStateMachine):
    def __init__(self, original, root):
        super().__init__()
        self.patch = pytest.MonkeyPatch()
        self.folder = Sandbox(root).folder("work/app")
        shutil.copytree(original, self.folder, dirs_exist_ok=True, symlinks=True)
        self.scene = Scene(self.folder, self.patch)
        self.numbers = itertools.count()
        self.gone = {}  # The name of each version that a step took, by its bytes.
        self.promised = set()
        self.named = set()  # Paths that were said to have no copy.

    def teardown(self):
        self.patch.undo()
        shutil.rmtree(self.folder.sandbox.root)

    def text(self):
        return f"version{next(self.numbers)}"

    def on_disk(self):
        shown = picture(self.folder, without=(".git", ".claude", "node_modules"))
        files = {name: found[1] for name, found in shown.items() if isinstance(found, tuple) and found[1] is not True}
        return {content: name for name, content in files.items() if content and not name.endswith(".git")}

    def in_git(self, content):
        blob = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        places = (self.folder / ".git", self.folder / ".git/modules/lib")
        options = ("--work-tree=.", "rev-list", "--objects", "--all", "--reflog")
        return any(blob in self.folder.git(f"--git-dir={place}", *options, expect=None) for place in places)

    def step(self, act):
        """`act` gives the answer of the hook before it."""
        before, heard = self.on_disk(), len(self.scene.heard)
        reply = act()
        self.scene.before("ls")
        after = self.on_disk()
        for content, name in before.items():
            was_added_to = any(later.startswith(content) for later in after)
            if not was_added_to and not self.in_git(content):
                self.gone[content] = name
                if reply and "cannot be saved" in reply.reason:
                    self.named.add(name)
        self.named |= {name for loss in self.scene.losses(everything=True) for name in loss.missing}
        if any("brings" in line for line in self.scene.heard[heard:]):
            self.promised |= {entry.content for _, entry in self.copies() if entry.told and entry.is_loss}

    def copies(self):
        store = self.scene.store
        for each in checkpoint.load_all(store):
            for entry in each.entries():
                if entry.kind == "file" and entry.taken and os.path.exists(store.object_path(entry.content)):
                    assert digest(Path(store.object_path(entry.content)).read_bytes()) == entry.content
                    yield each, entry

    @rule(name=st.sampled_from(FILES), kilobytes=st.sampled_from([0, 0, 0, 300, 700]))
    def edit_by_hand(self, name, kilobytes):
        try:
            self.folder.write(name, f"{self.text()}\n".encode() + b"." * 1024 * kilobytes)
        except OSError:
            pass  # A file where a folder is needed, or the reverse.

    @rule(
        form=st.sampled_from(COMMANDS),
        names=st.lists(st.sampled_from(PLACES), min_size=2, max_size=2, unique=True),
        is_hidden=st.booleans(),
        has_many_files=st.booleans(),
    )
    def command(self, form, names, is_hidden, has_many_files):
        self.patch.setattr(saving, "MAX_COMPARED", 0 if has_many_files else 2000)
        line = form.format(*map(shlex.quote, names), text=self.text())
        line = self.scene.hidden(line) if is_hidden else line

        def act():
            reply = self.scene.before(line)
            if reply.decision != "deny":
                self.scene.execute(line)
            return reply

        self.step(act)

    @rule(name=st.sampled_from(FILES), tool=st.sampled_from(["Write", "Edit", "mcp__files__write_file"]))
    def file_tool(self, name, tool):
        if (self.folder / name).is_file():
            self.step(lambda: self.scene.edit(name, f"{self.text()}\n", tool))

    @rule()
    def new_turn(self):
        self.scene.stop()
        self.scene.prompt()

    @precondition(lambda self: self.gone)
    @rule(which=st.integers(0, 50))
    def bring_back(self, which):
        wanted = {digest(content): content for content in self.gone}
        if not (found := [(each, entry) for each, entry in self.copies() if entry.content in wanted]):
            return
        each, entry = found[which % len(found)]

        def act():
            try:
                done = self.scene.undo(each.id, entry.path)
            except UnityError as error:
                assert "cannot be saved" in error.problem
            else:
                assert done.missing or Path(entry.path).read_bytes() == wanted[entry.content]

        self.promised -= {other.content for other in each.entries()}
        self.step(act)

    @rule()
    def plain_undo(self):
        def act():
            before = picture(self.folder)
            try:
                done = self.scene.undo()
            except UnityError:
                assert picture(self.folder) == before
                return
            self.promised -= {entry.content for entry in checkpoint.load(self.scene.store, done.loss.id).entries()}
            for step in done.steps:
                is_path = not step.name.startswith(("branch ", "stash "))
                assert (
                    step.action in ("unavailable", "remove") or not is_path or os.path.lexists(self.folder / step.name)
                )

        self.step(act)

    @invariant()
    def each_version_is_there_comes_back_or_was_named(self):
        held = {entry.content for _, entry in self.copies()}
        assert self.promised <= held
        on_disk, store = self.on_disk(), self.scene.store
        # An undo names these, and says why their copies are gone.
        gave_way = {entry.content for each in checkpoint.load_all(store) if each.gave_way for entry in each.entries()}
        for content, name in self.gone.items():
            is_named = any(name == other or (other.endswith("/") and name.startswith(other)) for other in self.named)
            assert content in on_disk or digest(content) in held | gave_way or is_named, (name, content[:20])


@pytest.mark.filterwarnings("ignore:The recursion limit")  # The shell reader raises it.
def test_each_version_is_on_the_disk_comes_back_or_was_named_as_lost(lived_in_project, tmp_path):
    roots = (tmp_path / str(number) for number in itertools.count())
    chosen = settings(
        max_examples=EXAMPLES,
        stateful_step_count=25,
        derandomize="UNDO_EXAMPLES" not in os.environ,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Session(lived_in_project, next(roots)), settings=chosen)
