"""What `verify`, `prune` and `doctor` return."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Verification:
    commits: int
    files: int
    samples: int
    bodies: int
    problems: list[str]
    incomplete_samples: list[int] = field(default_factory=list)  # lost rows for good, so their counts are not checked
    repairs: list[str] = field(default_factory=list)  # what a repair saved, and what is gone for good

    @property
    def exit_status(self) -> int:
        return 3 if self.problems else 0


@dataclass(frozen=True)
class Pruned:
    """What `prune` did or, with `dry_run`, would do."""

    dry_run: bool
    bodies_expired: int
    bodies_erased: int
    fetches_erased: int
    files_compacted: int  # small files that were merged into larger ones
    files_deleted: int
    bytes_deleted: int
    files_waiting: int  # no longer count, and stay until the next prune because a reader may still need them
    files_damaged: int = 0  # left as they are, for `verify --repair`


@dataclass(frozen=True)
class Checkup:
    subject: str
    passed: bool
    message: str
