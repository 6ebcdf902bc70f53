"""How a user's file is read: the usual spellings, and what the user can say about it."""

import codecs
from typing import Annotated

from pydantic import Field

from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.record import record


@record
class AxisAliases:
    """What one axis and its levels may be called."""

    columns: tuple[str, ...] = ()
    levels: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    bands: dict[str, tuple[float, float]] = Field(default_factory=dict)  # Half-open ranges.
    deferring: tuple[str, ...] = ()  # Values that leave the level to another column.
    flags: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # Level -> yes-or-no columns.
    amounts: str = ""  # Where the survey cuts, for a user whose file holds amounts.
    closed: bool = False  # The survey speaks for nobody outside the known levels.


@record
class Aliases:
    """See `conf/aliases` for the meaning of each block."""

    columns: dict[str, tuple[str, ...]]
    maybe_draws: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()
    owners: tuple[str, ...]

    parameters: tuple[str, ...] = ()
    conditions: tuple[str, ...]
    occasions: tuple[str, ...] = ()
    never_split: tuple[str, ...] = ()
    qualifiers: tuple[str, ...] = ()

    item_prefixes: dict[str, dict[str, tuple[int, ...]]]
    any_item_prefixes: tuple[str, ...]
    item_keywords: dict[str, tuple[tuple[str, ...], ...]] = Field(default_factory=dict)
    longer_forms: dict[str, dict[str, int]]
    answer_labels: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    total_words: tuple[str, ...] = ()
    total_codes: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    axes: dict[str, AxisAliases]

    def answer_codes(self, instrument: Instrument, layout: "Layout") -> dict[str, int | None]:
        """The code for each other wording of an answer, in lower case. The user's come first."""
        codes = dict(zip(instrument.labels, instrument.codes, strict=False))
        usual = {
            text: codes[label] for label in codes for text in self.answer_labels.get(label, ())
        }
        return {text.casefold(): code for text, code in (*usual.items(), *layout.labels.items())}


_Code = Annotated[int, Field(ge=-100, le=100)]


@record
class Layout:
    """The settings under `file`. A column that is not named here is found by its aliases."""

    header: bool = True  # Without one, the columns are column_1, column_2, ...
    sheet: str | None = None
    encoding: str | None = None  # UTF-8 by default.
    ignore: tuple[str, ...] = ()  # Columns to leave unread.

    items: tuple[str, ...] | str | None = None  # In the instrument's order, or "FIRST..LAST".
    first_code: _Code | None = None  # The file's lowest code.
    labels: dict[str, _Code | None] = Field(default_factory=dict)  # Text -> the instrument's code.
    reply: str | None = None
    total: str | None = None
    question: str | None = None  # In a long file, the column that names the item,
    answer: str | None = None  # and the one that answers it.

    model: str | None = None
    framing: str | None = None
    persona: str | None = None
    draw: str | None = None
    refused: str | None = None
    weight: str | None = None
    conditions: tuple[str, ...] = ()  # Further columns whose values must not be pooled.
    axes: dict[str, str] = Field(default_factory=dict)  # Axis -> column.
    levels: dict[str, dict[str, str]] = Field(default_factory=dict)  # Axis -> text -> level.
    cuts: dict[str, tuple[float, ...]] = Field(default_factory=dict)  # Axis -> where levels start.
    companions: dict[str, str] = Field(default_factory=dict)  # Instrument -> column of totals.

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(
                f"'{self.encoding}' is not an encoding; try cp1252 or utf-16"
            ) from None

    def shift(self, instrument: Instrument) -> int:
        """How far the file's codes lie above the instrument's."""
        return 0 if self.first_code is None else self.first_code - instrument.codes[0]
