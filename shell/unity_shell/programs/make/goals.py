"""Running the recipes that make would run."""

from unity_shell import paths
from unity_shell.arguments import Arguments
from unity_shell.limits import Unreadable
from unity_shell.process import Process
from unity_shell.programs.make.reader import Makefile, MakeRule
from unity_shell.programs.make.variables import Variables

_INHERITED = "MAKEOVERRIDES"


def follow_goals(call: Process, folder: str, files: list[str], arguments: Arguments) -> None:
    operands = arguments.operands
    goals = [word for word in operands if "=" not in word and not word.isdecimal()]
    variables = Variables(call, folder)
    variables.set("MAKECMDGOALS", " ".join(goals))
    # A make that a recipe starts gets the variables of the first one's command line.
    given = call.env.get(_INHERITED, "").splitlines() + [word for word in operands if "=" in word]
    for name, _, value in (word.partition("=") for word in given):
        variables.give(name.rstrip(":"), value)
    makefile = Makefile(variables)
    for text in arguments.values("-E", "--eval"):
        makefile.read(text)
    for name in files:
        makefile.include(name, required=True)
    build = Build(call, makefile, {_INHERITED: "\n".join(given)})
    build.keeps_going = arguments.has("-i", "-k", "--ignore-errors", "--keep-going")
    for goal in goals or variables.value(".DEFAULT_GOAL").split()[:1] or makefile.first_target:
        build.make(goal)


class Build:
    def __init__(self, call: Process, makefile: Makefile, env: dict[str, str]) -> None:
        self.call = call
        self.makefile = makefile
        self.variables = makefile.variables
        self.env = env
        self.keeps_going = False
        self.made: set[str] = set()
        self.phony = {name for rule in makefile.rules.get(".PHONY", []) for name in rule.prerequisites}

    def make(self, target: str, *, is_goal: bool = True) -> None:
        if target in self.made:
            return
        self.made.add(target)
        self.call.trace.budget.spend()
        rules, stem = self.makefile.rules.get(target, []), ""
        if (
            not any(rule.recipe for rule in rules)
            and target not in self.phony
            and (is_goal or not self._exists(target))
        ):
            rules, stem = self._by_pattern(target, rules)
        needed = [name.replace("%", stem) for rule in rules for name in rule.prerequisites]
        outer = self.variables.enter(self.makefile.specific.get(target, []))
        with self.call.trace.budget.nesting:
            for name in needed:
                self.make(name, is_goal=False)
        if needed or target in self.phony or not self._exists(target):
            automatic = {"@": target, "<": "".join(needed[:1]), "*": stem, "@D": target.rpartition("/")[0] or "."}
            automatic |= dict.fromkeys("^+?", " ".join(needed)) | {"@F": paths.name_of(target)}
            for rule in rules:
                self._run(rule.recipe, automatic)
        self.variables.leave(outer)

    def _exists(self, target: str) -> bool:
        disk = self.call.trace.disk
        return disk.exists(disk.resolve(target, self.variables.folder))

    def _by_pattern(self, target: str, rules: list[MakeRule]) -> tuple[list[MakeRule], str]:
        """With the first pattern rule that fits and needs no source file, and its stem. Compiling is of no interest."""
        self.call.trace.budget.spend(len(self.makefile.patterns) // 16)
        for pattern, rule in self.makefile.patterns:
            before, _, after = pattern.partition("%")
            fits = target.startswith(before) and target.endswith(after) and len(target) > len(before + after)
            if fits and not any("%." in name for name in rule.prerequisites):
                return [*rules, rule], target[len(before) : len(target) - len(after)]
        return rules, ""

    def _run(self, recipe: list[str], automatic: dict[str, str]) -> None:
        texts = [self.variables.expand(line, automatic) for line in recipe]
        lines = [line.strip() for text in texts for line in text.replace("\\\n", " ").split("\n") if line.strip()]
        scripts = [line.lstrip("@-+ \t") for line in lines]
        if ".ONESHELL" in self.makefile.rules:
            scripts = ["\n".join(scripts)]
        env = self.env | self.variables.exported() if lines else {}
        for line, script in zip(lines, scripts, strict=False):
            shell = self.call.run_recipe(self.call.script, script, self.variables.folder, env)
            if shell.fails and not line.lstrip("@+").startswith("-") and not self.keeps_going:
                raise Unreadable("make stops at a command that fails")
