"""Figures for the findings that the paper gives in words alone, and for its blind spot."""

from dataclasses import replace

from matplotlib.figure import Figure

from cohort_audit.corpus.corpus import ALL
from cohort_audit.report.figures.dots import (
    POOLED,
    REAL,
    DotPlot,
    Rows,
    Tables,
    by_model,
    height_for,
    model_series,
    named,
)
from cohort_audit.report.figures.style import (
    INK,
    Series,
    add_legend,
    new_figure,
    series_for,
)

_LARGEST_EXCESSES = 12


def covariance(tables: Tables) -> Figure | None:
    if not (pooled := tables["pooled_covariance"].rows()):
        return None
    figure = new_figure(height_for(pooled, 0.25, 1.4))
    left, right = (
        DotPlot(p, pooled, "contrast", "label") for p in figure.subplots(1, 2, sharey=True)
    )
    left.draw(pooled, "matched", POOLED)
    left.draw(pooled, "null_95", Series("Null, 95th percentile", INK, "|"), ms=9, mew=1.2)
    left.draw(pooled, "survey_matched", REAL, mfc="white")
    left.panel.set_title("Pooled, at matched severity")
    right.draw_models(tables, tables["covariance"].rows(), "distance", (-0.25, 0.25))
    right.draw(pooled, "survey", REAL, mfc="white")
    right.panel.set_title("Each model and framing")
    for plot in (left, right):
        plot.panel.set(xlabel="Distance between item correlations", xlim=(0, None))
    add_legend(figure, left.panel, right.panel)
    return figure


def additivity(tables: Tables) -> Figure | None:
    if not (rows := tables["excess"].rows()):
        return None
    largest = sorted(rows, key=lambda row: -abs(row["excess"]))[:_LARGEST_EXCESSES]
    largest.sort(key=lambda row: -row["excess"])
    figure = new_figure(height_for(largest, 0.22))
    plot = DotPlot(figure.subplots(), largest, "id", "label")
    plot.draw(largest, "excess", POOLED)
    plot.draw(largest, "survey", replace(REAL, label="Real adults, where surveyed"), mfc="white")
    plot.rule(0)
    plot.panel.set_title(
        f"The {len(largest)} of {len(rows)} pairs of traits that are least additive"
    )
    plot.panel.set_xlabel("Mean total minus the additive prediction (points)")
    add_legend(figure, plot.panel)
    return figure


def temperature(tables: Tables) -> Figure | None:
    if not (rows := named([r for r in tables["decoding"].rows() if r["change"] is not None])):
        return None
    figure = new_figure(height_for(rows, 0.3, 1.0))
    left, right = (DotPlot(p, rows, "model", "name") for p in figure.subplots(1, 2, sharey=True))
    arms = series_for(["Sampled", "Temperature 0"]).values()
    for measure, series in zip(("sampled", "greedy"), arms, strict=True):
        left.draw(rows, measure, series)
    if rows[0]["survey"] is not None:
        left.rule(rows[0]["survey"], "Two real adults of one cell")
    left.panel.set(xlabel="Pairs of draws in different bands (%)", xlim=(-3, None))
    right.draw(rows, "change", Series("Change", INK, "o"))
    right.rule(0)
    right.panel.set_xlabel("Change at temperature 0 (pp; 95% interval)")
    add_legend(figure, left.panel)
    return figure


def blind_spot(tables: Tables) -> Figure | None:
    if not (rows := by_model(tables["outside_contrast"])):
        return None
    eras = list(dict.fromkeys(row["era"] for row in rows))
    figure = new_figure(2.7)
    plot = DotPlot(figure.subplots(), rows, "baseline", "label")
    plot.draw_models(
        tables, [row for row in rows if row["era"] == eras[0]], "difference", (-0.36, 0)
    )
    for at, era in enumerate(eras):
        own = list({row["baseline"]: row for row in rows if row["era"] == era}.values())
        series = replace(REAL, label=f"Real adults, {era}")
        plot.draw(own, "survey_difference", series, 0.18 + 0.16 * at, mfc="white" if at else INK)
    plot.rule(0)
    plot.panel.set_xlabel("Gap in the share positive on the short screen (pp; 95% interval)")
    add_legend(figure, plot.panel, columns=3)
    return figure


def figure4_distribution(tables: Tables) -> Figure | None:
    if not (pooled := tables["distribution"].rows(model=ALL)):
        return None
    figure = new_figure(5.2)
    top, bottom = figure.subplots(2, sharex=True)
    totals = [int(row["total"]) for row in pooled]

    def column(name: str, rows: Rows = pooled) -> list[float]:
        return [row[name] for row in rows]

    if pooled[0]["survey"] is not None:
        top.bar(totals, column("survey"), 0.85, color="#cccccc", label="Real adults")
        bottom.step(
            totals,
            column("survey_cumulative"),
            where="mid",
            color=INK,
            lw=2,
            zorder=3,
            label="Real adults, cumulative",
        )
        shifted = "Real adults, shifted to the simulated mean"
        bottom.step(totals, column("shifted"), "--", where="mid", color=INK, label=shifted)
    for model, series in model_series(tables).items():
        if rows := tables["distribution"].rows(model=model):
            look = {"color": series.colour, "marker": series.marker, "ms": 3, "label": series.label}
            top.plot(totals, column("simulated", rows), **look)
            bottom.step(totals, column("cumulative", rows), where="mid", **look)
    top.set(ylabel="Share at this total (%)", ylim=(0, None))
    bottom.set(xlabel="Total score", ylabel="Share at or below it (%)", ylim=(0, 102))
    bottom.locator_params(axis="x", integer=True)
    add_legend(figure, top, bottom, columns=3)
    return figure
