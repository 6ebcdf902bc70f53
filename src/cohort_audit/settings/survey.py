"""How to read a survey: its files, design variables, items and groups."""

from dataclasses import field
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from cohort_audit.settings.record import record

FRAME_NAME = "survey data frame"  # Stands for the file's name in messages and receipts.


@record
class Cycle:
    """One round of data collection, as pinned files under one address."""

    period: tuple[int, int]
    years: float = Field(gt=0)  # Of data collection; they weight the cycle within a window.
    url: str
    files: dict[str, str] = Field(min_length=1)  # Name -> SHA-256.
    contains: tuple[str, ...] = ()  # Cycles whose participants are in this one too.


@record
class PublishedGroup:
    """What a publication printed for one group."""

    where: str
    n: int | None = None
    mean: float | None = None
    sd: float | None = None
    percent: float | None = None


@record
class PublishedCheck:
    """A publication's sample and figures, which the microdata must give back."""

    source: str
    cycles: tuple[str, ...] = ()
    items: str
    eligible: str = "TRUE"
    weighted: bool = True
    any_item: bool = False
    threshold: int | None = None
    tolerance: float = Field(ge=0)
    groups: dict[str, PublishedGroup]


@record
class LaterCycles:
    """A later window of the same survey, against which each verdict is tried as well."""

    name: str
    cycles: tuple[str, ...] = Field(min_length=1)


@record
class Survey:
    """A `file` or data frame, or else `cycles` from a `catalogue`. Conditions are polars SQL."""

    name: str = Field(default="survey", pattern=r"^\w[\w.-]*$")
    label: str = "the survey"
    people: dict[str, str] = Field(default_factory=dict)  # A value of `eligible` -> whom it keeps.
    caveats: tuple[str, ...] = ()
    public: bool = False  # Whether figures from a few respondents may be shown.
    later: LaterCycles | None = None

    file: Path | None = None
    frame: Any = field(default=None, repr=False, compare=False)  # Given as `file`.
    cycles: tuple[str, ...] = ()
    catalogue: dict[str, Cycle] = Field(default_factory=dict)
    join_on: str | None = None
    sometimes_absent: tuple[str, ...] = ()  # Variables that only some cycles have.

    items: tuple[str, ...] | dict[str, tuple[str, ...]]  # In order; or a list for each instrument.
    codes: tuple[int, ...] = ()  # The survey's codes, where they are not the instrument's.
    missing: tuple[int, ...] = (7, 8, 9, 77, 88, 97, 98, 99, 777, 888, 999)
    weight: str | None = None
    stratum: str | None = None
    psu: str | None = None
    eligible: str = "TRUE"
    groups: dict[str, dict[str, str]] = Field(default_factory=dict)  # Axis -> level -> condition.
    crosses: tuple[tuple[str, ...], ...] = ()  # By default, one cross of every axis.
    checks: dict[str, PublishedCheck] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _take_frame(cls, given: Any) -> Any:
        if isinstance(given, dict) and hasattr(given.get("file"), "columns"):
            return given | {"file": FRAME_NAME, "frame": given["file"]}
        return given

    def __post_init__(self) -> None:
        if (self.file is None) == (not self.cycles):
            raise ValueError("give either a file or cycles")
        for name in self.cycles:
            if name not in self.catalogue:
                raise ValueError(f"there is no cycle {name}; use {', '.join(self.catalogue)}")
            if self.cycles.count(name) > 1:
                raise ValueError(f"cycle {name} is listed twice; list it once")
            if inside := sorted(set(self.catalogue[name].contains) & set(self.cycles)):
                raise ValueError(
                    f"cycles {inside[0]} and {name} overlap, since {name} contains {inside[0]}'s "
                    "participants; use one of them"
                )
        if strangers := {axis for cross in self.crosses for axis in cross} - self.groups.keys():
            raise ValueError(f"crosses name {min(strangers)}, which is not in groups")

    @property
    def title(self) -> str:
        """The label, with the periods that the cycles cover."""
        spans: list[list[int]] = []
        for first, last in sorted(self.catalogue[name].period for name in self.cycles):
            if spans and first <= spans[-1][1] + 1:
                spans[-1][1] = last
            else:
                spans.append([first, last])
        return f"{self.label} {', '.join(f'{first}-{last}' for first, last in spans)}".strip()

    def items_of(self, instrument: str) -> tuple[str, ...] | None:
        """The survey's variables for an instrument, if it was asked."""
        return self.items.get(instrument) if isinstance(self.items, dict) else self.items
