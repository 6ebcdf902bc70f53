"""A questionnaire: its items, codes and scoring rules."""

from typing import Any, TypeVar

import numpy as np
from pydantic import Field

from cohort_audit.settings.record import record
from cohort_audit.stats.arrays import Floats, Ints, Mask

Codes = TypeVar("Codes", bound=Any)  # A number, an array or a polars expression.


@record
class Gateway:
    """An elevated total should come with one of these items at this code or above."""

    items: tuple[str, ...] = Field(min_length=1)
    at_least: int


@record
class Instrument:
    """A scale scored as the sum of its item codes, after reversing the reversed items."""

    name: str
    label: str
    stem: str = ""
    items: dict[str, str] = Field(min_length=1, max_length=200)
    codes: tuple[int, ...] = Field(min_length=2, max_length=11)
    labels: tuple[str, ...] = ()
    reversed: tuple[str, ...] = ()
    bands: tuple[int, ...] = ()  # The lowest total of each severity band.
    threshold: int | None = None  # A total at or above it is "elevated".
    gateway: Gateway | None = None

    def __post_init__(self) -> None:
        if self.codes != tuple(range(self.codes[0], self.codes[0] + len(self.codes))):
            raise ValueError("codes must be consecutive integers in rising order")
        if self.labels and len(self.labels) != len(self.codes):
            raise ValueError("give one label for each code")
        named = self.reversed + (self.gateway.items if self.gateway else ())
        if unknown := [item for item in named if item not in self.items]:
            raise ValueError(f"{', '.join(unknown)} is not among the items")
        if self.bands and (
            self.bands[0] != self.totals[0] or self.bands != tuple(sorted(set(self.bands)))
        ):
            raise ValueError(f"bands must rise from the lowest total, {self.totals[0]}")
        if any(cut not in self.totals for cut in self.bands) or (
            self.threshold is not None and self.threshold not in self.totals[1:]
        ):
            raise ValueError(
                f"bands and threshold must lie within {self.totals[0]}..{self.totals[-1]}"
            )

    def item_score(self, item: str, codes: Codes) -> Codes:
        """What an item's codes add to the total: a reversed item's are mirrored on the scale."""
        mirrored: Codes = -codes + (self.codes[0] + self.codes[-1])
        return mirrored if item in self.reversed else codes

    @property
    def columns(self) -> list[str]:
        """The names of the item columns in a table of draws or respondents."""
        return [f"item_{position}" for position in range(1, len(self.items) + 1)]

    @property
    def totals(self) -> range:
        """Every possible total."""
        return range(len(self.items) * self.codes[0], len(self.items) * self.codes[-1] + 1)

    @property
    def band_ranges(self) -> list[range]:
        """The totals in each severity band."""
        stops = (*self.bands[1:], self.totals.stop)
        return [range(start, stop) for start, stop in zip(self.bands, stops, strict=False)]


def gateway_items(instrument: Instrument) -> Mask:
    names = instrument.gateway.items if instrument.gateway else ()
    return np.array([name in names for name in instrument.items])


def breaks_gateway(answers: Floats | Ints, instrument: Instrument) -> Mask:
    """Whether every gateway item is below its cut, whatever the total."""
    assert instrument.gateway
    below = answers[:, gateway_items(instrument)] < instrument.gateway.at_least
    return np.asarray(below.all(axis=1))


def band_of(totals: Floats | Ints, instrument: Instrument) -> Ints:
    """Number each total's severity band from 0. An instrument without bands has just one."""
    return np.searchsorted(instrument.bands[1:], totals, side="right")


def band_names(instrument: Instrument) -> list[str]:
    return [f"{band[0]}-{band[-1]}" for band in instrument.band_ranges]
