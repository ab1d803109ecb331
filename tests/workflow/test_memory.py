import json
import re
from pathlib import Path

import pytest

from tests.support.harness import PlayedSession
from unity_core import files
from unity_core.errors import UnityError
from unity_core.project import Project
from unity_workflow import memory


def note(description, body="The body."):
    return f"---\nname: tabs\ndescription: {description}\n---\n\n{body}\n"


@pytest.fixture
def place(sandbox, monkeypatch):
    """A folder with one template. `place.project` is its Project, and `place.memory` its memory folder."""
    monkeypatch.setenv("HOME", str(sandbox.home))
    place = sandbox.folder("plain")
    place.project = Project(str(place))
    place.memory = sandbox.folder(memory.memory_folder(place.project))
    place.template = lambda text, name="tabs.md": place.write(f".claude/memory-templates/{name}", text)
    place.template(note("Use tabs"))
    return place


@pytest.mark.parametrize(
    ("name", "settings", "env"),
    [
        ("caf\xe9 cafe\u0301 \N{ROCKET}_x", {}, {}),
        ("long" * 30 + "/\N{ROCKET}" + "er" * 50, {}, {}),
        ("app", {"settings.json": "~/shared memory", "settings.local.json": "~/my memory/"}, {}),
        ("app", {"settings.json": "~/shared memory", "settings.local.json": "relative/memory"}, {}),
        ("app", {}, {"CLAUDE_CODE_PROJECT_DIR_NAME": "named"}),
        ("app", {}, {"CLAUDE_CODE_PROJECT_DIR_NAME": "named", "CLAUDE_CONFIG_DIR": "{home}/config"}),
    ],
    ids=["accents", "long", "setting", "ignored-setting", "ignored-name", "name"],
)
def test_the_client_reads_the_folder_that_is_seeded(sandbox, client, api, monkeypatch, name, settings, env):
    repository = sandbox.repository(name)
    repository.write(".claude/memory-templates/tabs.md", note("Indent with tabs, always"))
    for file, folder in settings.items():
        repository.write(f".claude/{file}", {"autoMemoryDirectory": folder})
    for key, value in {"HOME": "{home}", **env}.items():
        sandbox.env[key] = value.format(home=sandbox.home)
        monkeypatch.setenv(key, sandbox.env[key])
    assert memory.seed(Project(str(repository))) == ["tabs.md"]
    client.ask(repository, "hello")
    assert Path(re.search("memory at `(.*?)`", api.requests[0].text)[1]) == Path(
        memory.memory_folder(Project(str(repository)))
    )
    assert "Indent with tabs, always" in api.requests[0].text


def test_seeding_leaves_a_used_folder_alone(place):
    place.memory.write("mine.md", "Mine")
    assert memory.seed(place.project) == []
    assert [path.name for path in place.memory.path.iterdir()] == ["mine.md"]
    assert memory.drift(place.project) == ["tabs.md"]


@pytest.mark.parametrize("writes", range(3))
def test_an_interrupted_seeding_is_finished_by_the_next(place, monkeypatch, writes):
    place.template(note("Second"), "second.md")
    allowed, write = iter(range(writes)), files.write_atomic
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(files, "write_atomic", lambda *args: (next(allowed), write(*args)))
        memory.seed(place.project)
    assert memory.seed(place.project) == ["second.md", "tabs.md"]
    assert memory.drift(place.project) == []
    assert memory.seed(place.project) == []


def test_sync_updates_the_note_and_only_its_own_index_line(place):
    memory.seed(place.project)
    mine = b"\xef\xbb\xbf# Mine \xff\r\n"
    place.memory.write("MEMORY.md", mine + place.memory.read("MEMORY.md").replace("\n", "\r\n").encode() + b"last")
    place.template(note("Use spaces"))
    place.template("# No front matter\n", "Other.MD")
    assert memory.sync(place.project) == {"Other.MD": "missing", "tabs.md": "outdated"}
    assert place.memory.read("tabs.md") == note("Use spaces")
    lines = "- [tabs](tabs.md) — Use spaces\r\nlast\r\n- [Other](Other.MD) — No front matter\r\n"
    assert (place.memory / "MEMORY.md").read_bytes() == mine + lines.encode()


def test_a_note_changed_in_memory_is_never_overwritten(place):
    memory.seed(place.project)
    place.memory.write("tabs.md", "Mine now")
    assert (memory.sync(place.project), memory.drift(place.project)) == ({"tabs.md": "edited"}, [])
    place.template(note("Use spaces"))
    assert (memory.sync(place.project), memory.drift(place.project)) == ({"tabs.md": "conflict"}, ["tabs.md"])
    place.memory.write(memory.SYNCED, '{"torn')
    assert memory.sync(place.project) == {"tabs.md": "conflict"}
    assert place.memory.read("tabs.md") == "Mine now"


def test_a_new_index_hides_no_note(place):
    place.memory.write("my-tabs.md", note("My own"))
    memory.sync(place.project)
    assert place.memory.read("MEMORY.md") == "- [tabs](my-tabs.md) — My own\n- [tabs](tabs.md) — Use tabs\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + note("It's tabs: always").replace("\n", "\r\n"),
        "\n" + note("'It''s tabs: always'"),
        note('"It\'s tabs: always"  '),
        note(">-\n  It's tabs:\n  always"),
        note("It's tabs: always").replace("description", "Description"),
    ],
)
def test_front_matter_as_people_write_it(place, text):
    place.template(text)
    memory.seed(place.project)
    assert place.memory.read("MEMORY.md") == "- [tabs](tabs.md) — It's tabs: always\n"
    assert memory.drift(place.project) == []


def test_an_oversized_template_is_refused(place):
    place.template("x" * (memory.MAX_NOTE_BYTES + 1))
    with pytest.raises(UnityError, match=r"tabs\.md is larger than the limit"):
        memory.sync(place.project)


def test_there_is_no_drift_when_memory_is_off(place):
    place.write(".claude/settings.local.json", json.dumps({"autoMemoryEnabled": False}))
    assert memory.drift(place.project) == []


def test_the_hook_and_the_command_report_a_kept_note(project):
    template = project.write(".claude/memory-templates/tabs.md", note("Use tabs"))
    synced = project.unity_json("memory", "sync")
    assert synced["notes"]["tabs.md"] == "missing"
    Path(synced["folder"], "tabs.md").write_text("Mine now")
    template.write_text(note("Use spaces"))
    assert "was not copied over it" in PlayedSession(project).edited(template)
    assert "tabs.md: differs from its template, and kept" in project.unity("memory", "status").stdout
    assert PlayedSession(project).edited(project.write("src/memory-templates/tabs.md", "Unrelated")) == ""
