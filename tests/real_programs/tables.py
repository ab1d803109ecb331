"""The commands that a real program has, from its help or its own tables. Nothing else of it is run."""

import json
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

MAX_DEPTH = 4
# No help is asked for these, which neither destroy anything nor hold other commands.
LEAVES = {"list", "ls", "get", "view", "show", "describe", "create", "add", "new", "help", "status", "info", "inspect"}
# Their help lists what they do as if it were commands.
NO_GROUPS = {"completion", "help", "gendocs", "backend", "rc", "options", "extension", "reference", "preview"}
COMMAND = r" {1,20}([a-z][\w:-]*?)(?:, [\w-]+)*[:*]?(?: [\[<]|  |$)"
AWS = """
import json, sys
from awscli.botocore import session, xform_name
found = {"s3 " + name: "--dryrun" * (name != "rb") for name in ("rm", "rb", "mv", "sync", "cp")}
found |= {"configure get": "", "configure export-credentials": ""}
every = session.get_session()
for service in every.get_available_services():
    model = every.get_service_model(service)
    for name in model.operation_names:
        shape = model.operation_model(name).input_shape
        flags = ["--" + xform_name(member, "-") for member in (shape.members if shape else ())]
        found[f"{'s3api' if service == 's3' else service} {xform_name(name, '-')}"] = " ".join(flags)
json.dump(found, sys.stdout)
"""
WRANGLER = """
const found = {};
function walk(node, path) {
  if (node.definition && node.definition.type !== "namespace")
    found[path.join(" ")] = Object.keys(node.definition.args || {}).map((name) => "--" + name).join(" ");
  for (const [name, child] of node.subtree) walk(child, [...path, name]);
}
walk(require("wrangler").experimental_getWranglerCommands().registry, []);
console.log(JSON.stringify(found));
"""
NPM = """
const { commands, aliases } = require(process.argv[1] + "/lib/utils/cmd-list.js"), found = {};
for (const name of [...commands, ...Object.keys(aliases)]) {
  let real = name;
  while (aliases[real]) real = aliases[real];
  const place = `${process.argv[1]}/lib/commands/${real}`;
  const command = require("fs").existsSync(place + ".js") || require("fs").existsSync(place) ? require(place) : {};
  const flags = (command.params || []).map((each) => "--" + each).join(" ");
  const inner = (command.usage || []).map((line) => line.match(/^[a-z-]+(?= |$)/)).filter(Boolean);
  for (const path of inner.length ? inner.map((word) => `${name} ${word}`) : [name]) found[path] = flags;
}
console.log(JSON.stringify(found));
"""
# They work, but no help lists them.
HIDDEN = {"tofu": ["state remove", "state move", "state ls", "env delete"], "supabase": ["migrations down"]}


class Programs:
    def __init__(self, folder, sandbox):
        self.folder = Path(folder)
        self.sandbox = sandbox
        places = [self.folder / "conda/bin", self.folder / "npm/node_modules/.bin", Path(shutil.which("node")).parent]
        self.env = sandbox.env | {"PATH": ":".join([*map(str, places), sandbox.env["PATH"]]), "NO_COLOR": "1"}
        self.help = cache(self.help)

    def run(self, *command, cwd=None):
        done = subprocess.run(
            command, env=self.env, cwd=cwd or self.sandbox.home, capture_output=True, text=True, input="", timeout=120
        )
        return re.sub(r"\x1b\[[\d;]*m", "", done.stdout or done.stderr)

    def help(self, program, path):
        return self.run(program, *path.split(), "-help" if program == "tofu" else "--help")

    def commands(self, program):
        """Each command, aliases too, with a function that gives the text in which its flags stand."""
        if program == "aws":
            table = self.run(self.folder / "conda/bin/python", "-c", AWS)
        elif program == "wrangler":
            table = self.run("node", "-e", WRANGLER, cwd=self.folder / "npm")
        elif program == "npm":
            table = self.run("node", "-e", NPM, Path(shutil.which("npm")).resolve().parents[1])
        elif program == "firebase":  # Its help lists only the groups.
            files = (self.folder / "npm/node_modules/firebase-tools/lib/commands").glob("*.js")
            texts = [file.read_text() for file in files]
            found = ((re.search(r'Command\)?\("([\w:-]+)', text), text) for text in texts)
            table = json.dumps({name[1]: " ".join(re.findall(r"--[\w-]+", text)) for name, text in found if name})
        else:
            paths = [*self._below(program, ""), *HIDDEN.get(program, [])]
            return {path: lambda path=path: self.help(program, path) for path in paths}
        return {path: lambda flags=flags: flags for path, flags in json.loads(table).items()}

    def _below(self, program, path):
        text = self.help(program, path)
        above = self.help(program, path.rpartition(" ")[0]) if path else ""
        names = [] if text == above or len(path.split()) == MAX_DEPTH else _listed(text)
        if path and not names:
            yield from dict.fromkeys([path, *_aliases(program, path, text)])
        for name in names:
            inner = f"{path} {name}".strip()
            if name in LEAVES or name in NO_GROUPS:
                yield inner
            else:
                yield from self._below(program, inner)
        print(".", end="", file=sys.stderr, flush=True)


def _listed(text):
    names, is_inside = [], False
    for line in text.splitlines():
        if re.fullmatch(r"(?i)(?: {4})?(?:\w+ ){0,3}(?:sub)?commands?\b[^.]{0,30}", line):
            is_inside = True
        elif line[:1].strip() or line.strip() in ("Flags", "Examples"):
            is_inside = False
        elif is_inside and (found := re.match(COMMAND, line)):
            names.append(found[1])
    return list(dict.fromkeys(names))


def _aliases(program, path, text):
    found = re.search(r"(?im)^aliases:?\n(.*)", text)
    for alias in [each.strip() for each in found[1].split(",")] if found else []:
        is_whole = alias.startswith(f"{program} ")
        yield alias.removeprefix(f"{program} ") if is_whole else f"{path.rpartition(' ')[0]} {alias}".strip()
