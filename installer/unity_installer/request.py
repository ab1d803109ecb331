"""What a user asks of an install or an update, and what comes of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from unity_installer.apply.changes import Kind
from unity_installer.plan.outcomes import Plan
from unity_installer.record import Template
from unity_installer.source.remote import Reporter
from unity_installer.target import Target


@dataclass(frozen=True)
class InstallRequest:
    command: str
    hook_names: Collection[str]  # What this tool's `unity-hook` can run.
    progress: Reporter
    ref: str | None = None
    target: str | None = None
    source: str | None = None
    shared: bool | None = None
    parts: tuple[str, ...] = ()  # Empty to keep those that the project has.
    added: Sequence[str] = ()  # Overlays, as typed.
    removed: Sequence[str] = ()
    migrate: bool = False  # Also where git tracks the original template.
    own_source: bool = False  # Stay on the recorded source and ref.
    dry_run: bool = False
    clone: str | None = None  # The bootstrap's: take the template from here, as if it came from the source.

    @property
    def keeps_ref(self) -> bool:
        """Whether it asks for something else than another version of the template."""
        return bool(self.added or self.removed or self.migrate or self.parts) and not (
            self.ref or self.source or self.clone
        )

    @property
    def only_joins(self) -> bool:
        """Whether, in a team's project, it asks for nothing but this machine's wiring."""
        if self.command != "install" or self.added or self.removed or self.migrate:
            return False
        return bool(self.clone) or not (self.ref or self.source)


@dataclass
class Result:
    target: Target
    template: Template
    previous: Template | None
    plan: Plan = field(default_factory=Plan)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    personal: list[str] = field(default_factory=list)
    seeded: list[str] = field(default_factory=list)
    new_here: bool = False  # This machine was not wired before.
    migrates: bool = False  # From the original template.

    @property
    def changed(self) -> bool:
        """In a way that is worth telling."""
        moved = not self.previous or self.previous.commits != self.template.commits
        return moved or any(change.kind is not Kind.RECORD for change in self.plan.changes)
