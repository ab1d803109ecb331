"""just: reading a justfile, and running the recipes that are named, with their dependencies."""

import re
import sys

from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.marks import UNKNOWN, quoted
from unity_shell.process import Process
from unity_shell.programs.scripts import stored_text

_NAMES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
_VALUED = "-f -d --justfile --working-directory --shell --shell-arg --color --dotenv-filename --dotenv-path -E"
_ONLY_TELLING = "-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --fmt -h --help -V --version"
_TOKEN = r"\"(?>(?:[^\"\\]|\\.)*)\"?|'[^']*+'?|`[^`]*+`?|[\w-]++|:=|&&|#.*|\S"
_SYSTEMS = {"linux": "linux", "macos": "darwin", "windows": "win32", "unix": ("linux", "darwin")}


class Recipe:
    def __init__(self, parameters: list[str], dependencies: list[str]) -> None:
        self.parameters = _parameters(parameters)
        self.dependencies = dependencies
        self.body: list[str] = []


class RecipeParameter:
    def __init__(self, name: str, signs: str) -> None:
        self.name = name
        self.takes_rest = "*" in signs or "+" in signs
        self.exported = "$" in signs
        self.default: list[str] = []


def _terms(tokens: list[str]) -> list[list[str]]:
    """Each token alone, but for a bracket, which keeps all that is in it."""
    terms: list[list[str]] = []
    depth = 0
    for token in tokens:
        if not depth:
            terms.append([])
        terms[-1].append(token)
        if token == "(":
            depth += 1
        elif token == ")" and depth:
            depth -= 1
    return terms


def _parameters(tokens: list[str]) -> list[RecipeParameter]:
    parameters: list[RecipeParameter] = []
    signs = ""
    for term in _terms(tokens):
        if term[0] in ("*", "+", "$", "="):
            signs += term[0]
            continue
        if parameters and (signs == "=" or term[0] == "("):
            parameters[-1].default += term
        else:
            parameters.append(RecipeParameter(term[0], signs))
        signs = ""
    return parameters


def just(call: Process) -> None:
    args, overrides = list(call.args), []
    while "--set" in args[:-2]:
        at = args.index("--set")
        overrides.append(f"{args[at + 1]}={args[at + 2]}")
        del args[at : at + 3]
    arguments = Arguments(args, _VALUED, in_order=True)
    if arguments.has(*_ONLY_TELLING.split()):
        return
    call.may_change_anything()
    named, place = arguments.value("-f", "--justfile"), arguments.value("-d", "--working-directory")
    above = [paths.join(folder, name) for folder in paths.lineage(call.resolve(".")) for name in _NAMES]
    if path := next(filter(call.trace.disk.is_file, [call.resolve(named)] if named else above), None):
        justfile = Justfile(call, path, call.resolve(place) if place else paths.parent(path))
        call.follow_stored(path, lambda: justfile.follow(overrides + arguments.operands), " ".join(call.args))


class Justfile:
    def __init__(self, call: Process, path: str, folder: str) -> None:
        self.call = call
        self.budget = call.trace.budget
        self.path = path
        self.folder = folder
        self.recipes: dict[str, Recipe] = {}
        self.aliases: dict[str, str] = {}
        self.variables: dict[str, list[str]] = {}
        self.given: dict[str, str] = {}
        self.exported: set[str] = set()
        self.settings: dict[str, list[str]] = {}
        self.done: set[str] = set()

    def follow(self, words: list[str]) -> None:
        self._read(self.path)
        if place := self.settings.get("working-directory"):
            self.folder = self.call.trace.disk.resolve(self._value(place, {}), self.folder)
        while words and "=" in words[0]:
            name, _, value = words[0].partition("=")
            self.given[name], words = value, words[1:]
        words = words or list(self.recipes)[:1]
        while words and (recipe := self.recipes.get(name := self.aliases.get(words[0], words[0]))):
            count = len(words) if any(each.takes_rest for each in recipe.parameters) else len(recipe.parameters)
            self._run(name, words[1 : 1 + count])
            words = words[1 + count :]

    def _read(self, path: str) -> None:
        text = stored_text(self.call, path)
        self.budget.spend_text(len(text))
        recipe, attributes = None, list[str]()
        for line in text.replace("\\\n", " ").split("\n"):
            self.budget.spend()
            if line[:1].isspace() and recipe:
                recipe.body.append(line)
            elif tokens := [token for token in re.findall(_TOKEN, line) if not token.startswith("#")]:
                if tokens[0] == "[":
                    attributes += tokens
                    continue
                recipe, attributes = self._item(tokens[1:] if tokens[0] == "@" else tokens, attributes, path), []

    def _item(self, tokens: list[str], attributes: list[str], path: str) -> Recipe | None:
        first, second = [*tokens, "", ""][:2]
        if first == "import" and ":" not in tokens:
            with self.budget.nesting:
                self._read(self.call.trace.disk.resolve(tokens[-1][1:-1], paths.parent(path)))
        elif first == "set" and ":" not in tokens:
            self.settings[second] = tokens[3:]
        elif first == "alias" and ":=" in tokens:
            self.aliases[second] = tokens[-1]
        elif ":=" in tokens[1:3]:
            at = tokens.index(":=", 1)
            self.variables[tokens[at - 1]] = tokens[at + 1 :]
            if first == "export":
                self.exported.add(second)
        elif ":" in tokens:
            recipe = Recipe(tokens[1 : tokens.index(":")], tokens[tokens.index(":") + 1 :])
            systems = [_SYSTEMS[name] for name in attributes if name in _SYSTEMS]
            if not systems or any(sys.platform in system for system in systems):
                self.recipes[first] = recipe
            return recipe
        return None

    def _run(self, name: str, args: list[str]) -> None:
        recipe = self.recipes.get(name)
        if recipe is None or (key := "\0".join([name, *args])) in self.done:
            return
        self.done.add(key)
        local: dict[str, str] = {}
        for at, parameter in enumerate(recipe.parameters):
            words = args[at:] if parameter.takes_rest else args[at : at + 1]
            local[parameter.name] = " ".join(words) if words else self._value(parameter.default, local)
        terms = _terms(recipe.dependencies)
        for term in terms if ["&&"] in terms else [*terms, ["&&"]]:
            with self.budget.nesting:
                if term == ["&&"]:
                    self._run_body(recipe, local, args)
                elif len(term) > 2:
                    self._run(term[1], [self._value(arg, local) for arg in _terms(term[2:-1])])
                else:
                    self._run(term[0], [])

    def _run_body(self, recipe: Recipe, local: dict[str, str], args: list[str]) -> None:
        def filled(found: re.Match[str]) -> str:
            return "{{" if found[1] is None else self._value(re.findall(_TOKEN, found[1]), local)

        indent = len(recipe.body[0]) - len(recipe.body[0].lstrip()) if recipe.body else 0
        lines = [re.sub(r"\{\{\{\{|\{\{([^{}]*+)\}\}", filled, line[indent:]) for line in recipe.body]
        if lines and lines[0].startswith("#!"):
            scripts = ["\n".join(lines)] if re.search(r"\b(ba|z|da)?sh\b", lines[0]) else []
        else:
            scripts = [f"set -u; {line.lstrip('@- ')}" for line in lines if line.strip()]
        everything = "export" in self.settings
        names = [*self.variables] if everything else self.exported
        env = {each: self._value([each], {}) for each in names}
        env |= {each.name: local[each.name] for each in recipe.parameters if each.exported or everything}
        prelude = f"set -- {' '.join(map(quoted, args))}\n" if "positional-arguments" in self.settings else ""
        if any(setting.startswith("dotenv") for setting in self.settings):
            prelude += "source .env\n"
        for script in scripts:
            self.call.run_recipe(self.path, prelude + script, self.folder, env)

    def _value(self, tokens: list[str], local: dict[str, str]) -> str:
        """Strings, names and a few functions, joined by `+` and `/`."""
        self.budget.spend(1 + len(tokens) // 8)
        terms, text = _terms(tokens), ""
        with self.budget.nesting:
            for at, (term, following) in enumerate(zip(terms, [*terms[1:], [""]], strict=False)):
                if term[0] == "if" or term[0].startswith("`"):
                    return UNKNOWN
                if term[0] == "(":
                    is_call = at and terms[at - 1][0].isidentifier()
                    text += (
                        self._called(terms[at - 1][0], term[1:-1], local) if is_call else self._value(term[1:-1], local)
                    )
                elif term[0] != "+" and not (following[0] == "(" and term[0].isidentifier()):
                    text += self._single(term[0], local)
                self.budget.spend_text(len(text))
        return text

    def _single(self, token: str, local: dict[str, str]) -> str:
        if token == "/":
            return token
        if token[0] in "'\"":
            return token[1:-1]
        known = self.given | local
        return known[token] if token in known else self._value(self.variables.get(token, ["`"]), {})

    def _called(self, name: str, tokens: list[str], local: dict[str, str]) -> str:
        split = tokens.index(",") if "," in tokens else len(tokens)
        first = self._value(tokens[:split], local)
        if name in ("env", "env_var", "env_var_or_default"):
            from_file = any(setting.startswith("dotenv") for setting in self.settings)
            default = self._value(tokens[split + 1 :], local) if tokens[split + 1 :] and not from_file else UNKNOWN
            return self.call.env.get(first, default)
        results = {"justfile_dir": paths.parent(self.path), "home_dir": self.call.trace.home, "quote": quoted(first)}
        return (results | {"invocation_dir": self.call.resolve(".")}).get(name.replace("directory", "dir"), UNKNOWN)
