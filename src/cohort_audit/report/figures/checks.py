"""The checks, for each model over all its framings. `interval` names their intervals' level."""

from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullLocator

from cohort_audit.corpus.corpus import ALL
from cohort_audit.report.figures.dots import (
    REAL,
    DotPlot,
    Rows,
    Tables,
    by_model,
    height_for,
    model_series,
    named,
    standardised_gaps,
)
from cohort_audit.report.figures.style import INK, Series, add_legend, new_figure

_AS_IS = "as the rows stand"
_WIDE_RATIO = 4
_SPREAD = {
    "sd": ("Standard deviation", "Simulated / real", 1),
    "distribution": ("Cumulative distribution", "Largest gap, percentage points", 0),
    "floor": ("Share at the lowest total", "Simulated minus real, percentage points", 0),
    "severe": ("Share in the top two bands", "Simulated / real", 1),
}


def mix(tables: Tables, interval: str) -> Figure | None:
    if not (rows := [row for row in _judged(tables, "mix", "difference") if row["axis"]]):
        return None
    figure = new_figure(_height(rows))
    plot = _judged_panel(figure.subplots(), tables, rows, "difference", 0)
    plot.panel.set_xlabel(f"Share of the cohort minus real share (percentage points; {interval})")
    add_legend(figure, plot.panel)
    return figure


def level_and_screening(tables: Tables, interval: str) -> Figure | None:
    if not (levels := _judged(tables, "level", "residual")):
        return None
    shares = _judged(tables, "screening", "ratio")
    figure = new_figure(_height(levels) + 0.2)
    panels = figure.subplots(1, 1 + bool(shares), sharey=True, squeeze=False)[0]
    parts = (
        (levels, "residual", 0, "Level", f"Simulated minus real mean\n(points; {interval})"),
        (shares, "ratio", 1, "Screening", f"Simulated / real prevalence\n({interval})"),
    )
    for panel, (rows, measure, target, title, label) in zip(panels, parts, strict=False):
        _judged_panel(panel, tables, rows, measure, target, subjects=levels)
        panel.set(title=title, xlabel=label)
    if shares:
        _log_if_wide(panels[1], shares)
    add_legend(figure, panels[0])
    return figure


def spread(tables: Tables, interval: str) -> Figure | None:
    if not (rows := _judged(tables, "spread", "value")):
        return None
    everyone = [row for row in rows if not row["axis"]]
    present = [name for name in _SPREAD if any(row["measure"] == name for row in everyone)]
    if not present:
        return None
    lines = (len(present) + 1) // 2
    figure = new_figure(0.5 + lines * (0.75 + _height(everyone, margin=0)))
    panels = [figure.add_subplot(lines, 2, at + 1) for at in range(len(present))]
    for panel, name in zip(panels, present, strict=True):
        title, label, target = _SPREAD[name]
        own = [row for row in everyone if row["measure"] == name]
        _judged_panel(panel, tables, own, "value", target)
        panel.set(title=title, xlabel=f"{label} ({interval})", yticks=[])
    add_legend(figure, *panels)
    return figure


def gaps(tables: Tables, _interval: str) -> Figure | None:
    """It draws the gaps themselves, whose intervals are at 95% whatever the check's level."""
    if not (rows := _judged(tables, "gaps", "simulated")):
        return None
    figure = new_figure(height_for(list({row["contrast"] for row in rows}), 0.42))
    plot = DotPlot(figure.subplots(), rows, "contrast", "label")
    plot.draw_models(tables, rows, "simulated", (-0.34, 0.12))
    plot.draw(
        standardised_gaps(tables), "survey", replace(REAL, label="Real adults, standardised"), 0.33
    )
    plot.rule(0)
    plot.panel.set_xlabel("Difference in mean total, other axes held equal (points; 95% interval)")
    add_legend(figure, plot.panel)
    return figure


def coherence(tables: Tables, interval: str) -> Figure | None:
    if not (rows := _judged(tables, "coherence", "ratio")):
        return None
    figure = new_figure(_height(rows) + 0.2)
    panels = figure.subplots(1, 2, sharey=True)
    for panel, (tail, title) in zip(
        panels, {"tidy": "Textbook-tidy answers", "erratic": "Erratic answers"}.items(), strict=True
    ):
        own = [row for row in rows if row["measure"] == tail]
        _judged_panel(panel, tables, own, "ratio", 1, subjects=rows)
        panel.set(title=title, xlabel=f"Times as common as in real people\n({interval})")
        panel.set_xlim(left=0)
    add_legend(figure, *panels)
    return figure


def structure(tables: Tables, interval: str) -> Figure | None:
    loadings = tables["loadings"].rows()
    distances = _judged(tables, "structure", "value")
    distances = [row for row in distances if row.get("measure") == "correlations"]
    if not (count := bool(loadings) + bool(distances)):
        return None
    items = list({row["item"] for row in loadings})
    figure = new_figure(max(height_for(items, 0.26), _height(distances)) + 0.2)
    panels = figure.subplots(1, count, squeeze=False)[0]
    if loadings:
        plot = DotPlot(panels[0], loadings, "item")
        plot.draw_models(tables, loadings, "loading", (-0.25, 0.25))
        plot.draw(tables["loadings"].rows(model=loadings[0]["model"]), "survey", REAL)
        plot.rule(0)
        panels[0].set(title="Loadings", xlabel="Loading on one general factor\n(polychoric)")
    if distances:
        _judged_panel(panels[-1], tables, distances, "value", 0)
        label = f"Root mean square difference\nfrom real people's ({interval})"
        panels[-1].set(title="Item correlations", xlabel=label, xlim=(0, None))
        panels[-1].xaxis.set_major_formatter(FormatStrFormatter("%g"))
    add_legend(figure, *panels)
    return figure


def precision(tables: Tables, interval: str) -> Figure | None:
    if not (rows := named(_judged(tables, "precision", "error"))):
        return None
    figure = new_figure(height_for(rows, 0.22, 0.9))
    plot = DotPlot(figure.subplots(), rows, "model", "name")
    plot.draw(rows, "error", Series("Simulated", INK, "o"))
    plot.tolerances(rows)
    label = f"Standard error of a persona's mean (points; {interval})"
    plot.panel.set(xlabel=label, xlim=(0, None))
    add_legend(figure, plot.panel)
    return figure


def _judged(tables: Tables, check: str, measure: str) -> Rows:
    return [row for row in by_model(tables[check], framing=ALL) if row[measure] is not None]


def _judged_panel(
    panel: Axes,
    tables: Tables,
    rows: Rows,
    measure: str,
    target: float,
    subjects: Rows | None = None,
) -> DotPlot:
    """A row for each group, with its own tolerance. Either basis can fail, so both are drawn."""
    plot = DotPlot(panel, subjects or rows, "label")
    as_is = [row for row in rows if row.get("basis") == _AS_IS]
    alike = [row for row in rows if row.get("basis") != _AS_IS]
    if as_is and alike:
        plot.draw_models(tables, as_is, measure, (0.1, 0.38), mfc="white", label="")
        plot.draw_models(tables, alike, measure, (-0.38, -0.1))
        panel.plot([], [], "o", color=INK, label="Filled: like for like")
        panel.plot([], [], "o", color=INK, mfc="white", label=f"Hollow: {_AS_IS}")
    else:
        reach = min(0.15 * (len(model_series(tables)) - 1), 0.3)
        plot.draw_models(tables, rows, measure, (-reach, reach))
    plot.tolerances(rows)
    plot.rule(target)
    return plot


def _log_if_wide(panel: Axes, rows: Rows) -> None:
    """Large ratios would squeeze the tolerance to a line. A log scale cannot show zero."""
    if all(row["ratio_low"] for row in rows) and max(row["ratio"] for row in rows) > _WIDE_RATIO:
        panel.set_xscale("log")
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xlabel(panel.get_xlabel().replace(")", "; log scale)"))


def _height(rows: Rows, margin: float = 1.1) -> float:
    """Taller rows for more models, up to a point."""
    marks = len({(row["model"], row.get("basis")) for row in rows})
    return height_for(list({row["label"] for row in rows}), min(0.18 + 0.05 * marks, 0.45), margin)
