"""A real git diff, as the Changes tab reads it."""

from unity_board import panes


def test_each_file_has_its_name_and_no_changed_line_is_taken_for_a_heading(repository, monkeypatch):
    repository.write("a b/query.sql", "-- old comment\nkept\n")
    repository.commit()
    repository.write("a b/query.sql", "++ new\nkept\ndiff --git a/x b/x\n" + "x" * 1500 + "\n")
    repository.write("logo.png", b"\0\1")
    repository.git("mv", "README.md", "ABOUT.md")
    repository.git("add", "-A")
    patch = repository.git("diff", "--cached") + "\n"

    changes = panes.parse_diff(patch, is_cut=False)
    renamed, query, logo = changes.files
    assert [file.name for file in changes.files] == ["a/README.md b/ABOUT.md", "a b/query.sql", "logo.png"]
    assert "rename to ABOUT.md" in renamed.lines[-1].text and "Binary" in logo.lines[-1].text
    assert [line.kind for line in query.lines] == ["hunk", "removed", "added", "", "added", "added"]
    assert query.lines[-1].text.endswith("[cut: 501 more characters]") and not changes.is_cut
    monkeypatch.setattr(panes, "MAX_DIFF_LINES", 5)
    assert panes.parse_diff(patch, is_cut=False).is_cut
