"""The usual spellings of columns and levels in other people's files."""

from pydantic import Field

from cohort_audit.study.record import record


@record
class AxisAliases:
    """What one axis and its levels may be called."""

    columns: tuple[str, ...] = ()
    levels: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    bands: dict[str, tuple[float, float]] = Field(default_factory=dict)  # Half-open ranges.
    deferring: tuple[str, ...] = ()  # Values that leave the level to another column.


@record
class Aliases:
    """See `conf/aliases` for the meaning of each block."""

    columns: dict[str, tuple[str, ...]]
    conditions: tuple[str, ...]
    owners: tuple[str, ...]
    item_prefixes: dict[str, dict[str, tuple[int, ...]]]
    any_item_prefixes: tuple[str, ...]
    longer_forms: dict[str, dict[str, int]]
    axes: dict[str, AxisAliases]
