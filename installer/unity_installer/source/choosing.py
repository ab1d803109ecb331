"""Which template a run should bring a project to."""

from dataclasses import dataclass, field, replace

from unity_core import git, parts
from unity_core.errors import UnityError
from unity_installer.record import Answers, MachineState, Template
from unity_installer.request import InstallRequest
from unity_installer.source import layers, overlays
from unity_installer.source.location import Source, choose_source, with_login
from unity_installer.source.template import Supplier
from unity_installer.target import Target


@dataclass
class Chosen:
    template: Template
    source: Source | None = None  # None for the bundled template, and for the team's as recorded.
    joining: bool = False  # A teammate's install: it wires this machine, and moves nobody on.
    logins: list[Source] = field(default_factory=list)  # Chosen for this project, and they answered.
    notes: list[str] = field(default_factory=list)


def choose(
    request: InstallRequest,
    target: Target,
    known: Template | None,
    machine: MachineState,
    supplier: Supplier,
    wiped: Template | None = None,
) -> Chosen:
    """`wiped` is what the project had until it lost its record."""
    shared = request.shared
    if shared is None:
        shared = known.shared if known else machine.shared
    former = known or wiped
    answers = Answers(shared, request.parts or (former.parts if former else parts.ALL))
    if known and known.shared and known.answers == answers and request.only_joins:
        note = "The team's recorded template is used as it is. `unity update` moves the team on."
        return Chosen(known, joining=True, notes=[note])

    recorded = former.overlays if former else ()
    choices = overlays.choose(target.root, recorded, machine, shared, request.added, request.removed)
    laid = tuple(overlays.obtain(choice, supplier) for choice in choices)
    # The record has the template only with its overlays in it.
    reusable = known if [each.commit for each in laid] == [each.commit for each in recorded] else None
    if request.own_source and known:
        source, ref = own_source(known, machine), known.ref
    else:
        teams = known.source if known and known.shared else None
        source, ref = choose_source(request.source, teams or machine.source), request.ref
        if request.keeps_ref and known and source and not source.gone and known.source in (source.name, None):
            ref = known.ref

    chosen = _base(request, source, ref, answers, reusable, supplier)
    if reusable and chosen.template.files is reusable.files:
        chosen.template = replace(chosen.template, overlays=laid)
    else:
        chosen.template = layers.compose(chosen.template, laid)
    chosen.logins = [each for each in (source, *(choice.source for choice in choices)) if each and each.chosen]
    chosen.notes += [
        f"The overlay {choice.name} is a folder on a teammate's machine, so it stays as they recorded it."
        for choice in choices
        if choice.source is None
    ]
    return chosen


def own_source(known: Template, machine: MachineState) -> Source | None:
    """The source that the project follows, whatever the environment says now."""
    if name := known.source or machine.source:
        return with_login(Source.parse(name, chosen=name == machine.source))
    return choose_source(None, None) if known.ref else None  # A team's record leaves out a local path.


def _base(
    request: InstallRequest,
    source: Source | None,
    ref: str | None,
    answers: Answers,
    known: Template | None,
    supplier: Supplier,
) -> Chosen:
    if request.clone:
        cloned = supplier.from_source(Source(request.clone), ref, answers, known)
        name = source.name if source else request.clone
        return Chosen(replace(cloned, source=name, ref=git.branch(request.clone) or "HEAD"), source)
    if source and (source.chosen or not source.gone):
        return Chosen(supplier.from_source(source, ref, answers, known), source)
    if request.own_source and not source and not ref:
        return Chosen(supplier.bundled(answers, known))
    reason = f"The remembered source, {source.name}, is gone" if source else "No source is set"
    if ref:
        raise UnityError(
            f"{reason}, and the bundled template has no branch {ref!r}.",
            fix="Name a source with --source or UNITY_REPO_URL. A target folder must start with ./ or /.",
        )
    return Chosen(
        supplier.bundled(answers, known), notes=[f"{reason}, so the template bundled with this tool is used."]
    )
