"""The checks, for each model over all its framings."""

from dataclasses import replace

from matplotlib.figure import Figure

from cohort_audit.corpus.corpus import ALL
from cohort_audit.report.figures.dots import (
    REAL,
    DotPlot,
    Rows,
    Tables,
    by_model,
    height_for,
    named,
    standardised_gaps,
)
from cohort_audit.report.figures.style import INK, Series, add_legend, new_figure


def level_and_screening(tables: Tables) -> Figure | None:
    if not (levels := _one_basis(_judged(tables, "level", "residual"))):
        return None
    shares = _one_basis(_judged(tables, "screening", "ratio"))
    figure = new_figure(height_for(list({row["group"] for row in levels}), 0.33, 1.25))
    panels = figure.subplots(1, 1 + bool(shares), sharey=True, squeeze=False)[0]
    parts = (
        (levels, "residual", 0, "Level", "Simulated minus real mean (points; 90% interval)"),
        (shares, "ratio", 1, "Screening", "Simulated / real prevalence (90% interval)"),
    )
    for panel, (rows, measure, target, title, label) in zip(panels, parts, strict=False):
        plot = DotPlot(panel, levels, "group", "label")
        plot.draw_models(tables, rows, measure)
        plot.tolerance(rows[0])
        plot.rule(target)
        panel.set(title=title, xlabel=label)
    add_legend(figure, panels[0])
    return figure


def gaps(tables: Tables) -> Figure | None:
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


def coherence(tables: Tables) -> Figure | None:
    if not (rows := [r for r in _judged(tables, "coherence", "ratio") if r["axis"] is None]):
        return None
    labels = {"tidy": "Textbook-tidy answers", "erratic": "Erratic answers"}
    figure = new_figure(2.1)
    plot = DotPlot(
        figure.subplots(), [r | {"name": labels[r["tail"]]} for r in rows], "tail", "name"
    )
    plot.draw_models(tables, rows, "ratio")
    plot.tolerance(rows[0])
    plot.rule(1, REAL.label)
    plot.panel.set(xlabel="Times as common as in real adults with the same total (90% interval)")
    plot.panel.set_xlim(left=0)
    add_legend(figure, plot.panel)
    return figure


def structure(tables: Tables) -> Figure | None:
    if not (rows := tables["loadings"].rows()):
        return None
    figure = new_figure(height_for(list({row["item"] for row in rows}), 0.26))
    plot = DotPlot(figure.subplots(), rows, "item")
    plot.draw_models(tables, rows, "loading", (-0.25, 0.25))
    plot.draw(tables["loadings"].rows(model=rows[0]["model"]), "survey", REAL)
    plot.rule(0)
    plot.panel.set_xlabel("Loading on one general factor (polychoric)")
    add_legend(figure, plot.panel)
    return figure


def precision(tables: Tables) -> Figure | None:
    if not (rows := named(_judged(tables, "precision", "error"))):
        return None
    figure = new_figure(height_for(rows, 0.22, 0.9))
    plot = DotPlot(figure.subplots(), rows, "model", "name")
    plot.draw(rows, "error", Series("Simulated", INK, "o"))
    plot.tolerance(rows[0])
    plot.panel.set(
        xlabel="Standard error of a persona's mean (points; 90% interval)", xlim=(0, None)
    )
    add_legend(figure, plot.panel)
    return figure


def _judged(tables: Tables, check: str, measure: str) -> Rows:
    return [row for row in by_model(tables[check], framing=ALL) if row[measure] is not None]


def _one_basis(rows: Rows) -> Rows:
    """A sample as its rows stand, and a design like for like."""
    samples = {row["model"] for row in rows if row["group"].endswith("_as_is")}
    return [
        row | {"group": row["group"].removesuffix("_as_is")}
        for row in rows
        if row["group"].endswith("_as_is") == (row["model"] in samples)
    ]
