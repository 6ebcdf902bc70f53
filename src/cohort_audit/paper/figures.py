"""The paper's Figures 1 to 3. Any cohort gets its Figure 4, which the report draws."""

from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cohort_audit.corpus.corpus import ALL, UNNAMED
from cohort_audit.report.figures.dots import (
    MOST_ROWS,
    POOLED,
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
from cohort_audit.report.figures.style import (
    GREY,
    INK,
    Series,
    add_legend,
    clipped,
    new_figure,
    series_for,
)


def figure1_residuals(tables: Tables) -> Figure | None:
    rows = tables["residual"].rows(model=ALL)
    if not (rows := [row for row in rows if row["axis"]] or rows):
        return None
    figure = new_figure(height_for(rows, 0.22, 0.9))
    plot = DotPlot(figure.subplots(), rows, "group", "label")
    plot.draw(rows, "residual", replace(POOLED, label="Comparable personas (95% interval)"))
    grid = Series("Full grid", INK, "o")
    plot.draw(tables["full_grid"].rows(model=ALL), "residual", grid, 0.25, mfc="white")
    for row in rows:
        if row["residual"] is None:
            plot.note(row["group"], "no survey benchmark")
    plot.rule(0)
    plot.panel.set_xlabel("Simulated minus real mean total (points)")
    add_legend(figure, plot.panel)
    return figure


def figure2_contrasts(tables: Tables) -> Figure | None:
    if not (pooled := tables["contrast"].rows(model=ALL)):
        return None
    pooled = [row for row in pooled if row["axis"] == pooled[0]["axis"]]
    figure = new_figure(height_for(pooled, 0.7))
    plot = DotPlot(figure.subplots(), pooled, "contrast", "label")
    points = [row | {"simulated_low": None} for row in by_model(tables["contrast"])]
    plot.draw_models(tables, points, "simulated", (-0.36, -0.14))
    plot.draw(pooled, "simulated", replace(POOLED, label="Models pooled (95% interval)"), 0.03)
    plot.draw(pooled, "crude", replace(REAL, label="Real adults, crude"), 0.2)
    standardised = replace(REAL, label="Real adults, standardised alike")
    plot.draw(standardised_gaps(tables), "survey", standardised, 0.35, mfc="white")
    plot.rule(0)
    plot.panel.set_xlabel("Difference in mean total (points)")
    add_legend(figure, plot.panel, columns=3)
    return figure


def figure3_gateway_and_flips(tables: Tables) -> Figure | None:
    rates = [row for row in by_model(tables["gateway"]) if row["rate"] is not None]
    parts = [
        (draw, rows)
        for draw, rows in ((_gateway, rates), (_flips, by_model(tables["flip"])))
        if rows
    ]
    if not parts:
        return None
    figure = new_figure(len(parts) * height_for(list(model_series(tables)), 0.3, 1.25))
    for panel, (draw, rows) in zip(
        figure.subplots(len(parts), squeeze=False).flat, parts, strict=True
    ):
        draw(panel, tables, named(rows))
        panel.set_xlim(left=0)
        panel.legend(loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure


def _gateway(panel: Axes, _tables: Tables, rows: Rows) -> None:
    rows = sorted(rows, key=lambda row: row["rate"])
    plot, rows = DotPlot(panel, rows, "model", "name"), rows[:MOST_ROWS]
    panel.barh(
        range(len(rows)), [row["rate"] for row in rows], 0.55, color="#9ecae1", label="Observed"
    )
    plot.draw(rows, "null", Series("Chance", INK, "|"), ms=13, mew=1.4)
    plot.draw(rows, "expected", replace(REAL, label="Real adults, same totals"))
    if rows[0]["survey"] is not None:
        plot.rule(rows[0]["survey"], "Real adults, all")
    panel.set(title="Gateway rule", xlabel="Elevated draws with no gateway symptom (%)")


def _flips(panel: Axes, tables: Tables, rows: Rows) -> None:
    plot = DotPlot(panel, rows, "model", "name")
    framings = list(dict.fromkeys(row["framing"] for row in rows))
    for at, (framing, series) in enumerate(series_for(framings, each="framing").items()):
        label = "Two draws" if framing == UNNAMED else f"Both {clipped(series.label)}"
        own = [row for row in rows if row["framing"] == framing]
        plot.draw(own, "rate", replace(series, label=label), 0.5 * at / len(framings) - 0.25)
    across = Series("One from each framing", GREY, "^")
    plot.draw(by_model(tables["cross_framing"]), "rate", across, 0.25)
    if rows[0]["survey"] is not None:
        plot.rule(rows[0]["survey"], "Two real adults of one cell")
    panel.set(title="Regeneration", xlabel="Pairs of draws in different severity bands (%)")
