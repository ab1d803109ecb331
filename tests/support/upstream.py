"""A source repository with a small template, and a picture of a folder to compare with later."""

import os
import stat
from pathlib import Path

from tests.support.sandbox import Folder

GUIDE = "".join(f"line {number}\n" for number in range(1, 31))


def handler(name, **more):
    return {"type": "command", "command": "unity-hook", "args": [name], **more}


class Upstream(Folder):
    def __init__(self, sandbox, name="source"):
        super().__init__(sandbox, sandbox.folder(name).path)
        self.git("init", "-q")
        self.write("template/copier.yml", "shared: {type: bool, default: false}\n_exclude: [copier.yml, laws.yml]\n")
        self.write("template/laws.yml", "- {name: no-tests, default: remind, rule: Write no tests.}\n")
        self.publish(
            {
                "GUIDE.md": GUIDE,
                "commands/go.md": "Go.\n",
                "rules/unity.md": "# Index\n<!-- unity:laws -->\n\nThe end.\n",
                "unity/laws.json.jinja": '{{ {"laws": laws} | tojson }}\n',
                "unity/privacy.json": {"env": {"DISABLE_TELEMETRY": "1"}, "attribution": {"commit": "", "pr": ""}},
                "settings.json": {"permissions": {"allow": ["Bash(unity tasks:*)"]}},
                "settings.local.json": {
                    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [handler("guard", timeout=60)]}]},
                    "statusLine": {"type": "command", "command": "unity-hook statusline"},
                },
            }
        )

    def publish(self, files):
        """Commit changes to the template's `.claude/`; None retires a file. Gives the commit."""
        for name, content in files.items():
            if content is None:
                (self / f"template/.claude/{name}").unlink(missing_ok=True)
            else:
                self.write(f"template/.claude/{name}", content)
        return self.commit()


def picture(folder, *, times=False):
    """Each file's bytes and mode and each link's target, but for `.git` and the last good settings."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in (".git", "last-good")]
        for path in (Path(parent, name) for name in names + folders):
            status = path.lstat()
            key = path.relative_to(folder).as_posix()
            if path.is_symlink():
                found[key] = os.readlink(path)
            elif path.is_file():
                found[key] = (path.read_bytes(), stat.S_IMODE(status.st_mode), times and status.st_mtime_ns)
            elif times:
                found[key] = status.st_mtime_ns
    return found
