"""The replication at a glance: a row for each finding, with its estimates and its outcomes."""

from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Table
from cohort_audit.report.figures.dots import Rows, Tables
from cohort_audit.report.figures.style import (
    GREY,
    INK,
    PALE,
    WIDTH,
    Series,
    clipped,
    series_for,
    short_names,
)
from cohort_audit.report.replication import (
    POOLED_HEADING,
    REAL_ADULTS_TOO,
    Conclusion,
    amount,
    caveats,
    claim_of,
    findings,
    models,
)

# Lengths are in inches.
_MARGIN, _CLAIMS, _GAP, _ROW, _NOTE = 0.08, 2.08, 0.14, 0.43, 0.125
_WIDE_TILE, _ALL_TILES = 0.56, 2.55
_MOST_COLUMNS = 20
_SMALL = 6.5  # Points of type.
_EFFECT = "#e3e9f2"
# A finding that replicates is no merit, so these are not the verdicts' colours.
_TILES: dict[Conclusion, tuple[str, dict[str, Any], str]] = {
    Conclusion.REPLICATES: ("✓", {"facecolor": "#27456b", "edgecolor": "#27456b"}, "white"),
    Conclusion.DOES_NOT: ("✗", {"facecolor": "white", "edgecolor": GREY}, INK),
    Conclusion.CANNOT_TELL: ("?", {"facecolor": PALE, "edgecolor": PALE}, INK),
}
_BENCHMARKS: dict[str, dict[str, Any]] = {
    "paper": {"label": "The paper", "marker": "*", "ms": 7.5, "mew": 0},
    "survey": {"label": "Real adults", "marker": "D", "ms": 3.6},
    "same_design": {
        "label": "Real adults, same design",
        "marker": "D",
        "ms": 3.6,
        "mfc": "w",
    },
}
_BENCHMARK_LINE = 0.2  # Of a strip's height. The models are spread above it.


def replication(tables: Tables) -> Figure | None:
    table = tables["replication"]
    if not (columns := models(table)[:_MOST_COLUMNS]):
        return None
    single = [model for model in columns if model != ALL]
    series, names = series_for(single), short_names(single) | {ALL: POOLED_HEADING}
    notes = _notes(table, len(columns))
    tile = min(_WIDE_TILE, _ALL_TILES / len(columns))
    slant = 35 if tile > 0.3 else 60
    longest = 0.058 * max(len(names[model]) for model in columns)
    header = max(0.72, 0.3 + longest * np.sin(np.radians(slant)))
    height = header + _ROW * len(findings(table)) + _NOTE * len(notes) + 2 * _MARGIN

    figure = Figure(figsize=(WIDTH, height))
    page = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
    page.set_axis_off()
    tiles_start = WIDTH - _MARGIN - tile * len(columns)
    centres = {model: tiles_start + tile * (at + 0.5) for at, model in enumerate(columns)}
    for model, x in centres.items():
        _heading(page, x, header, names[model], slant, series.get(model))
    for at, finding in enumerate(findings(table)):
        top = header + at * _ROW
        rows = [row for row in table.rows(finding=finding["finding"]) if row["model"] in centres]
        _claim(page, top, finding)
        box = (_CLAIMS + _GAP, top + 0.03, tiles_start - _CLAIMS - 2 * _GAP, _ROW - 0.18)
        _strip(page.inset_axes(box, transform=page.transData), rows, series)
        for row in rows:
            _tile(page, centres[row["model"]], top, tile, row)
    for at, note in enumerate(notes):
        y = height - _MARGIN - _NOTE * (len(notes) - at - 1)
        page.text(_MARGIN, y, note, size=_SMALL, color=GREY)
    _legend(page, header)
    return figure


def _heading(page: Axes, x: float, y: float, name: str, slant: int, look: Series | None) -> None:
    if look and look.colour != GREY:
        page.plot(x, y - 0.08, marker=look.marker, color=look.colour)
        y -= 0.1
    page.text(x + 0.04, y - 0.05, name, size=7, rotation=-slant, ha="right", rotation_mode="anchor")


def _claim(page: Axes, top: float, row: dict[str, Any]) -> None:
    unit = f" ({row['unit']})" if row["unit"] in ("%", "points") else ""
    page.text(_MARGIN, top + 0.16, clipped(claim_of(row)), size=7, weight="bold", color=INK)
    page.text(_MARGIN, top + 0.29, clipped(row["label"]) + unit, size=_SMALL, color=GREY)


def _strip(panel: Axes, rows: Rows, series: dict[str, Series]) -> None:
    """One finding on a scale of its own, shaded where the effect has a meaningful size."""
    finding = rows[0]
    for measure, look in reversed(_BENCHMARKS.items()):
        if finding[measure] is not None:
            panel.plot(
                finding[measure], _BENCHMARK_LINE, color=INK, clip_on=False, zorder=4, **look
            )
    heights = np.linspace(0.88, 0.46, len(series)) if len(series) > 1 else [0.65]
    width = min(0.8, 4 / len(series))
    by_model = {row["model"]: row for row in rows}
    for (model, own), y in zip(series.items(), heights, strict=True):
        if (row := by_model[model])["ours"] is not None:
            panel.plot([row["ours_low"], row["ours_high"]], [y, y], color=own.colour, lw=width)
            panel.plot(row["ours"], y, marker=own.marker, color=own.colour, ms=3.2, clip_on=False)
    panel.plot([finding["threshold"]] * 2, [0, 1], color=GREY, lw=0.6, zorder=1)
    left, right = panel.get_xlim()
    end = right if finding["direction"] == "above" else left
    panel.axvspan(finding["threshold"], end, color=_EFFECT, lw=0, zorder=0)
    panel.set(xlim=(left, right), ylim=(0, 1), yticks=[])
    panel.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    panel.tick_params(labelsize=6, length=1.5, width=0.5, pad=1, color=GREY, labelcolor=GREY)
    panel.spines["left"].set_visible(False)
    panel.spines["bottom"].set_color(GREY)


def _tile(page: Axes, x: float, top: float, width: float, row: dict[str, Any]) -> None:
    sign, look, ink = _TILES[row["outcome"]]
    corner, middle = (x - width / 2 + 0.015, top + 0.03), top + _ROW / 2 - 0.01
    page.add_patch(Rectangle(corner, width - 0.03, _ROW - 0.08, lw=0.5, **look))
    if width > 0.35 and row["ours"] is not None:
        sign += "\n" + amount(row["ours"], row["unit"]).replace("-", "\N{MINUS SIGN}")
    page.text(x, middle, sign, size=7, color=ink, ha="center", va="center")


def _legend(page: Axes, header: float) -> None:
    handles = [
        *(Line2D([], [], ls="", color=INK, **look) for look in _BENCHMARKS.values()),
        Patch(color=_EFFECT, label="Effect of a meaningful size"),
        *(
            Patch(lw=0.5, label=f"{sign} {name}", **look)
            for name, (sign, look, _) in _TILES.items()
        ),
    ]
    page.legend(
        handles=handles,
        ncols=2,
        fontsize=_SMALL,
        loc="lower left",
        bbox_to_anchor=(_MARGIN, header - 0.06),
        bbox_transform=page.transData,
        borderpad=0,
        borderaxespad=0,
        handlelength=1.2,
    )


def _notes(table: Table, columns: int) -> list[str]:
    notes = ["Each row has its own scale, on which a model is a point with its 95% interval."]
    if any(row["real_adults_too"] for row in findings(table)):
        notes.append(REAL_ADULTS_TOO)
    if columns < len(models(table)):
        notes.append(f"The first {columns} models are shown; the table has all.")
    return [line for note in (*notes, *caveats(table, clipped)) for line in wrap(note, 145)]
