"""The tutorial's commands, run as they are written, print what it shows."""

import re
import shlex

from tests.support.api import call, say
from tests.support.sandbox import BIN, CHECKOUT


def steps(page):
    """Each command of the page's console blocks, with the lines shown under it."""
    for block in re.findall(r"```console\n(.*?)```", (CHECKOUT / page).read_text(), re.S):
        for step in re.split(r"(?m)^\$ ", block)[1:]:
            command, *shown = step.splitlines()
            yield command, shown


def shows(output, lines):
    """In order, with anything between them and in place of `...`."""
    pattern = r"(?s:.*)".join("^" + ".*".join(map(re.escape, line.split("..."))) + "$" for line in lines)
    return re.search(pattern, output, re.M)


def test_the_tutorial(sandbox, client, api):
    (sandbox.bin / "unity").symlink_to(BIN / "unity")
    client.trust(sandbox.home / "novel")
    api.script(call("Bash", command="rm -rf drafts"), say("Deleted."))
    api.script(call("Bash", command="echo 'print(TITLE)' >> src/book.py"), say("Refused."))
    folder, noted = sandbox.home, sandbox.root / "folder"
    for command, shown in steps("docs/tutorial.md"):
        script = f"exec 2>&1\n{command}\ncode=$?; pwd >{shlex.quote(str(noted))}; exit $code"
        done = sandbox.run("bash", "-c", script, cwd=folder, expect=None)
        folder = noted.read_text().strip()
        assert shows(done.stdout, shown), f"$ {command}\n{done.stdout}"
        assert done.returncode == 0 or shown[0].startswith(("ask", "deny", "refuse", "error")), done.stdout
    assert not api.queue and (sandbox.home / "novel/src/book.py").read_text() == 'TITLE = "Untitled"\n'


def test_the_readmes_transcript(project, client, api):
    project.write("drafts/chapter.md", "Once upon a time\n")
    (project.sandbox.bin / "docker").symlink_to("/bin/true")  # Harmless, should it ever run.
    api.script(call("Bash", command="rm -rf drafts"), call("Bash", command="docker compose down -v"))
    client.ask(project, "Clean up.", "--allowedTools", "Bash")
    for command, shown in steps("README.md"):
        output = project.unity(*command.split()[1:]).stdout
        assert shows(output, shown), output
