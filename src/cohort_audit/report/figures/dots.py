"""Dot plots: a row for each subject, and a marker with its interval for each estimate."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.numbers import ends
from cohort_audit.provenance.table import Table
from cohort_audit.report.figures.style import (
    GREY,
    INK,
    PALE,
    Series,
    clipped,
    series_for,
    short_names,
)

Rows = list[dict[str, Any]]
Tables = Mapping[str, Table]

REAL = Series("Real adults", INK, "D")
POOLED = Series("Models pooled", INK, "o")
MOST_ROWS = 40


class DotPlot:
    """A panel whose rows are the values of one column, from top to bottom."""

    def __init__(
        self, panel: Axes, rows: Iterable[dict[str, Any]], key: str, label: str = ""
    ) -> None:
        labels = {row[key]: row.get(label or key) or row[key] for row in rows}
        shown = list(labels)[:MOST_ROWS]
        self.panel, self._key = panel, key
        self._position = {subject: at for at, subject in enumerate(shown)}
        panel.set_yticks(range(len(shown)), [clipped(labels[subject]) for subject in shown])
        panel.set_ylim(len(shown) - 0.5, -0.5)
        panel.tick_params(axis="y", length=0)
        panel.spines["left"].set_visible(False)
        between = np.arange(len(shown) - 1) + 0.5
        panel.hlines(between, 0, 1, PALE, lw=0.5, transform=panel.get_yaxis_transform(), zorder=0.8)
        if len(labels) > len(shown):
            panel.set_ylabel(f"The first {MOST_ROWS} rows; the table has all")

    def draw(
        self, rows: Rows, measure: str, series: Series, offset: float = 0, **look: Any
    ) -> None:
        rows = [r for r in rows if r[measure] is not None and r[self._key] in self._position]
        if not rows:
            return
        y = [self._position[row[self._key]] + offset for row in rows]
        value, low, high = np.array([ends(row, measure) for row in rows], dtype=float).T
        if not np.isnan(low).all():
            self.panel.hlines(y, low, high, series.colour, lw=1)
        look = {"marker": series.marker, "color": series.colour, "label": series.label} | look
        self.panel.plot(value, y, ls="", clip_on=False, zorder=3, **look)

    def draw_models(
        self,
        tables: Tables,
        rows: Rows,
        measure: str,
        span: tuple[float, float] = (-0.3, 0.3),
        **look: Any,
    ) -> None:
        """One series for each model, spread over `span` within the row."""
        series = model_series(tables)
        offsets = np.linspace(*span, len(series)) if len(series) > 1 else [np.mean(span)]
        for (model, own), offset in zip(series.items(), offsets, strict=True):
            self.draw([r for r in rows if r["model"] == model], measure, own, float(offset), **look)

    def note(self, subject: str, text: str) -> None:
        if subject in self._position:
            where = self.panel.get_yaxis_transform()
            at = self._position[subject]
            self.panel.text(0.5, at, text, transform=where, ha="center", va="center", color=GREY)

    def rule(self, at: float, label: str | None = None) -> None:
        self.panel.axvline(at, color=INK, lw=0.7, ls="--" if label else "-", label=label)

    def tolerances(self, rows: Rows) -> None:
        """Shade each row's own. Where models' tolerances differ, it is what they all allow."""
        for subject, at in self._position.items():
            if own := [row for row in rows if row[self._key] == subject]:
                least, most = max(r["least"] or 0 for r in own), min(r["most"] for r in own)
                band = Rectangle((least, at - 0.5), most - least, 1, label="Tolerance")
                band.set(color="#dcecdc", lw=0, zorder=0)
                self.panel.add_patch(band)
        self.panel.autoscale_view(scaley=False)


def model_series(tables: Tables) -> dict[str, Series]:
    return series_for(list(dict.fromkeys(row["model"] for row in tables["quality"].rows())))


def by_model(table: Table, **wanted: str) -> Rows:
    """The rows of single models, leaving out the pooled ones."""
    return [row for row in table.rows(**wanted) if row["model"] != ALL]


def standardised_gaps(tables: Tables) -> Rows:
    """The survey's gaps over the cells of the pooled row, or of the only model."""
    rows = tables["gaps"].rows(framing=ALL)
    return [row for row in rows if row["model"] == rows[0]["model"]]


def named(rows: Rows) -> Rows:
    names = short_names(list(dict.fromkeys(row["model"] for row in rows)))
    return [row | {"name": names[row["model"]]} for row in rows]


def height_for(rows: Sequence[object], each: float, margin: float = 1.1) -> float:
    return margin + each * min(len(rows), MOST_ROWS)
