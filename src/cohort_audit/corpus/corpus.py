"""The one form in which answers reach the analyses."""

from dataclasses import dataclass, field, replace

import polars as pl

from cohort_audit.settings.personas import Axis

ALL = "all"  # Marks a pooled row in results, so no model, framing or level may be called this.
UNNAMED = "unnamed"  # The model or framing of a source that does not say.

MAIN = "main"  # The arm that is audited.
GREEDY = "greedy"  # The temperature-0 control.
BASELINE = "baseline"  # The control's own default arm, where one was collected beside it.
UNCOUNTED = "uncounted"  # Rows of a file that stand for nobody, such as those of zero weight.

DISTINCT = "pooled"  # True where a persona's rows are known to be distinct patients.
WEIGHT = "weight"  # How many people a row stands for, relative to the others.
DETAILS = "details"  # Equal between rows that agree on the columns that were not read.
FILE_LINE = "line"  # Where a row starts in its file.
COMPANION = "total_"  # Prefixes the totals of instruments that were asked alongside.


@dataclass(frozen=True)
class Corpus:
    """Every draw that was asked for, valid or not.

    `draws` has one row for each, in an order that depends only on the source's content:

    - `arm`, `model`, `framing`, `persona`: strings, never null. Rows with one persona are repeated
      draws of one patient. Patients who appear once each are pooled into their demographic cell.
    - `draw`: an integer that is unique within those four.
    - one string column for each of `axes`, holding level keys, or null where unknown. It is
      constant within a persona.
    - the instrument's item columns (`item_1`, ...) as Int16 with reversed items already reversed.
      They are absent when the source has totals alone.
    - `problem`: null for a valid answer, else a short cause that many rows share.
    - `total`: the sum of the items. A draw whose only fault is an out-of-range code keeps its items
      and has its total clipped to the scale, as the paper did. Any other invalid draw has null.
    - where the source has them: `reply`, `prompt`, `host`, `failed_attempts`, `off_scale`,
      `pooled`, `weight`, `details`, `line`, and `total_<instrument>` for each companion instrument.
      A `weight` is positive and finite, and can be null only in a row that has a `problem`.
    """

    draws: pl.DataFrame
    axes: dict[str, Axis]  # Only the axes and levels that occur, in display order.
    inputs: dict[str, str] = field(default_factory=dict)  # File name -> SHA-256.
    notes: tuple[str, ...] = ()  # How the source was read.
    caveats: tuple[str, ...] = ()  # What a reader of the results must know about the source.

    def found_in(self, folder: str) -> "Corpus":
        """Prefix each input's name, so that `verify` can find it again."""
        return replace(self, inputs={folder + name: sha for name, sha in self.inputs.items()})
