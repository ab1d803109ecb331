import itertools
import json
import re
from types import SimpleNamespace

import pytest

from tests.support.workflow import edit, fire, prompt, set_laws, shell, write
from unity_hooks.clients import claude_code
from unity_workflow.laws import late_reads

LAW = ["read-before-edit"]


def lines(count, width=1):
    return "".join(f"{'x' * width} {number}\n" for number in range(count))


def was_read(project, name, start, count, total, **event):
    response = {"type": "text", "file": {"startLine": start, "numLines": count, "totalLines": total}}
    tool_input = {"file_path": str(project / name)}
    fire(project, "after-read", "PostToolUse", tool_name="Read", tool_input=tool_input, tool_response=response, **event)


def test_the_refusal_lists_exactly_what_is_left(project):
    project.write("a.txt", lines(2000))
    assert "offset=1 limit=800; offset=801 limit=800; offset=1601 limit=400." in edit(project, "a.txt", "x", "y").reason
    was_read(project, "a.txt", 1601, 400, 2001)
    was_read(project, "a.txt", 1, 700, 2001)
    was_read(project, "a.txt", 5000, 0, 2001)
    assert "with offset=701 limit=800; offset=1501 limit=100." in write(project, "a.txt", "y").reason
    was_read(project, "a.txt", 650, 951, 2001)
    assert edit(project, "a.txt", "x", "y").decision == ""


def test_without_a_final_newline_the_last_line_counts(project):
    project.write("a.txt", "a\r\nb\r\nc")
    was_read(project, "a.txt", 1, 2, 3)
    assert "offset=3 limit=1." in edit(project, "a.txt", "a", "y").reason


def test_chunks_of_wide_lines_stay_under_the_limit_of_read(project):
    project.write("a.txt", lines(300, width=200))
    limits = [int(limit) for limit in re.findall(r"limit=(\d+)", edit(project, "a.txt", "x", "y").reason)]
    assert sum(limits) == 300
    assert max(limits) < 250


def test_a_reading_holds_after_the_file_grows_and_through_a_link(project):
    project.write("a.txt", lines(10))
    was_read(project, "a.txt", 1, 10, 11)
    project.write("a.txt", lines(14))
    (project / "link.txt").symlink_to("a.txt")
    assert edit(project, "link.txt", "x", "y").decision == ""


def test_a_reading_counts_for_its_own_session_and_agent_only(project):
    was_read(project, "README.md", 1, 2, 2, agent_id="scanner")
    assert edit(project, "README.md", "A", "B", agent_id="scanner").refused == []
    assert edit(project, "README.md", "A", "B").refused == LAW
    assert edit(project, "README.md", "A", "B", agent_id="scanner", session_id="other").refused == LAW


def test_files_that_the_session_wrote_are_exempt(project):
    fire(project, "after-tool", "PostToolUse", tool_name="Write", tool_input={"file_path": str(project / "a.txt")})
    shell(project, "cat > b.txt <<'EOF'\nx\nEOF\necho x >> README.md")
    for name in ("a.txt", "b.txt"):
        project.write(name, "x\n")
        assert edit(project, name, "x", "y", agent_id="coder").refused == []
    assert edit(project, "README.md", "A", "B").refused == LAW


@pytest.mark.parametrize(("name", "content"), [("empty.py", ""), ("a.bin", b"\0\1"), ("../outside.txt", "x\n")])
def test_what_read_cannot_show_or_is_not_the_projects_is_exempt(project, name, content):
    project.write(name, content)
    said = write(project, name, "y")
    assert (said.decision, said.reminded) == ("", [])


@pytest.mark.parametrize("content", [lines(40_000), "x" * 60_000], ids=["many lines", "one long line"])
def test_past_the_size_it_reminds_once(project, content):
    project.write("big.txt", content)
    first, second = edit(project, "big.txt", "x", "y"), edit(project, "big.txt", "x", "y")
    assert (first.decision, first.reminded, second.reminded) == ("", LAW, [])


@pytest.mark.parametrize(("mode", "refused", "reminded"), [("enforce", LAW, []), ("remind", [], LAW), ("off", [], [])])
def test_the_mode_decides(project, mode, refused, reminded):
    set_laws(project, read_before_edit=mode)
    said = edit(project, "README.md", "A", "B")
    assert (said.refused, said.reminded) == (refused, reminded)


def test_without_an_install_no_law_binds_and_nothing_is_written(repository):
    was_read(repository, "README.md", 1, 1, 9)
    assert edit(repository, "README.md", "A", "B").decision == ""
    assert not (repository / ".claude").exists()


def test_lines_that_read_will_not_resend_count_but_a_page_cut_short_stays_short(project):
    def unchanged(**tool_input):
        event = {"tool_input": {"file_path": "a.txt"} | tool_input, "tool_response": {"type": "file_unchanged"}}
        fire(project, "after-tool", "PostToolUse", tool_name="Read", **event)

    project.write("a.txt", lines(30))
    was_read(project, "a.txt", 1, 10, 31)
    unchanged()
    unchanged(offset=11, limit=10)
    assert "with offset=21 limit=10." in edit(project, "a.txt", "x", "y").reason


def test_an_edit_in_the_shell_gets_a_reminder(project):
    said = shell(project, "sed -i s/App/Tool/ README.md")
    assert (said.decision, said.reminded) == ("", LAW)
    was_read(project, "README.md", 1, 2, 2)
    assert shell(project, "sed -i s/App/Tool/ README.md").reminded == []


@pytest.mark.parametrize(("command", "folder"), [("git mv src lib", "lib"), ("mv src/*.txt .", ".")])
def test_a_reading_follows_the_file_when_it_is_moved(project, command, folder):
    for name in ("a.txt", "b.txt"):
        project.write(f"src/{name}", "x\n")
    was_read(project, "src/a.txt", 1, 2, 2)
    shell(project, command)
    for name, refused in (("a.txt", []), ("b.txt", LAW)):
        project.write(f"{folder}/{name}", "x\n")
        assert edit(project, f"{folder}/{name}", "x", "y").refused == refused


def test_lock_generated_vendored_and_data_files_are_exempt(project, judged):
    exempt = ["Cargo.lock", "web/pnpm-lock.yaml", "go.sum", "api/a_pb2.py", "vendor/x/a.go", "data/a.json", "a.CSV"]
    contents = dict.fromkeys(exempt, "x\n") | {
        "client.go": "// Code generated by protoc. DO NOT EDIT.\nx\n",
        "schema.ts": "/** @generated */\nx\n",
        "marked.py": "x\n",
        "cities.json": "[\n" + '"x",\n' * 4000,
    }
    ordinary = dict.fromkeys(["package.json", "src/lock.py", "src/data/load.py", "src/generator.py"], "x\n")
    ordinary["ids.py"] = '"""Ids are generated here."""\nx\n'
    project.write(".gitattributes", "marked.py linguist-generated\n")
    for name, content in (contents | ordinary).items():
        project.write(name, content)
        reply = judged(tool="Edit", file_path=name, old_string="x", new_string="y")
        assert (name, reply.decision, reply.context) == (name, "deny" if name in ordinary else "", [])


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("cat a.txt", True),
        ("cd src && cat -n ../a.txt ../README.md", True),
        ("cat a.txt | head -5", False),
        ("cat a.txt > copy.txt", False),
        ("x=$(cat a.txt)", False),
        ("head a.txt", False),
        ("cat a.txt long.txt", False),
    ],
)
def test_a_whole_cat_counts_as_a_read(project, judged, command, counts):
    project.write("a.txt", lines(100))
    project.write("long.txt", lines(5000))
    project.write("src/b.txt", "")
    judged(command)
    assert judged(tool="Edit", file_path="a.txt", old_string="x", new_string="y").decision == ("" if counts else "deny")


def test_it_refuses_up_to_64_kilobytes_and_reminds_above(project):
    project.write("a.txt", "x\n" * 32_768)
    assert edit(project, "a.txt", "x", "y").refused == LAW
    project.write("a.txt", "x\n" * 32_769)
    assert edit(project, "a.txt", "x", "y").reminded == LAW


def test_where_readings_cannot_be_recorded_it_says_so_and_refuses_nothing(project):
    project.write(".claude/.unity-state/sessions/session-1/reads", "Not a folder, so nothing can be written in it.")
    was_read(project, "README.md", 1, 2, 2)
    said = edit(project, "README.md", "App", "Tool")
    assert (said.decision, "cannot record what you read" in said.context) == ("", True)


def while_it_waits(monkeypatch, happen):
    clock = SimpleNamespace(monotonic=itertools.count(step=0.01).__next__, sleep=lambda _: happen())
    monkeypatch.setattr(late_reads, "time", clock)


def first_to_come(event, path):
    return next(filter(None, late_reads.as_they_come(event, path, patient=True)), [])


def test_an_attachment_counts_though_the_transcript_is_written_late(project, monkeypatch):
    path = str(project.write("a.py", "one\n"))
    prompt(project, "Change @a.py, please")
    shown = {"file": {"startLine": 1, "numLines": 2, "totalLines": 2}}
    row = json.dumps({"attachment": {"type": "file", "filename": path, "content": shown}})
    while_it_waits(monkeypatch, lambda: project.write("late.jsonl", f"{row}\n"))
    event = claude_code.read(
        {"cwd": str(project), "session_id": "session-1", "transcript_path": str(project / "late.jsonl")}
    )
    assert [span.last for span in first_to_come(event, path)] == [2]


def test_the_wait_ends_with_the_attachment_and_rereads_only_a_changed_transcript(project, monkeypatch):
    path, pauses, scans = str(project.write("a.py", "one\ntwo\n")), [], []
    prompt(project, "Change @a.py#L1, please")
    shown = {"file": {"startLine": 1, "numLines": 1, "totalLines": 3}}
    row = json.dumps({"attachment": {"type": "file", "filename": path, "content": shown}})

    def pause():
        pauses.append(1)
        if len(pauses) == 3:
            project.write("late.jsonl", f"{row}\n")

    while_it_waits(monkeypatch, pause)
    rows = late_reads.transcripts.rows
    monkeypatch.setattr(late_reads.transcripts, "rows", lambda *args, **more: scans.append(1) or rows(*args, **more))
    event = claude_code.read(
        {"cwd": str(project), "session_id": "session-1", "transcript_path": str(project / "late.jsonl")}
    )
    assert [len(spans) for spans in late_reads.as_they_come(event, path, patient=False)] == [0, 0, 0, 1]
    assert len(scans) == 2


@pytest.mark.parametrize("agent", [{}, {"agent_id": "a1"}])
def test_a_read_counts_though_its_hook_ends_after_the_edit_began(project, monkeypatch, agent):
    path = str(project.write("a.py", "one\n"))
    monkeypatch.setenv("CLAUDE_PID", "1")
    while_it_waits(monkeypatch, lambda: was_read(project, "a.py", 1, 2, 2, **agent))
    event = claude_code.read({"cwd": str(project), "session_id": "session-1"} | agent)
    assert [span.last for span in first_to_come(event, path)] == [2]


@pytest.mark.parametrize(
    ("row", "refused"), [({}, []), ({"isSidechain": True}, LAW), ({"toolUseResult": "Error"}, LAW)]
)
def test_a_read_whose_hook_never_ran_is_found_in_the_transcript(project, row, refused):
    shown = {"filePath": str(project.write("a.py", "one\n")), "startLine": 1, "numLines": 2, "totalLines": 2}
    project.write("none.jsonl", json.dumps({"toolUseResult": {"file": shown}, "text": shown} | row) + "\n")
    assert edit(project, "a.py", "one", "two").refused == refused
