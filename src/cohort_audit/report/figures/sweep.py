"""The runs of a sweep side by side, each with real adults beside it."""

import polars as pl
from matplotlib.figure import Figure

from cohort_audit.report.figures.dots import REAL, DotPlot, height_for
from cohort_audit.report.figures.style import add_legend, house_style, new_figure, series_for

_PANELS = {
    "residual": "Mean minus\nreal adults'",
    "sd": "SD of\ntotals",
    "elevated": "Screen\npositive, %",
    "gateway": "Break the\ngateway, %",
    "flip": "Change band\non redraw, %",
}


def sweep_figure(comparison: pl.DataFrame) -> Figure:
    """A row for each run and a panel for each measure."""
    rows = comparison.to_dicts()
    runs = list(dict.fromkeys(row["run"] for row in rows))
    series = series_for(list(dict.fromkeys(row["model"] for row in rows)))
    with house_style():
        figure = new_figure(height_for(runs, 0.3, margin=1.3))
        panels = figure.subplots(1, len(_PANELS), sharey=True)
        for panel, (measure, title) in zip(panels, _PANELS.items(), strict=True):
            plot = DotPlot(panel, rows, "run")
            panel.set_title(title)
            panel.margins(x=0.12)
            if measure == "residual":
                plot.rule(0)
            else:
                plot.draw(rows, f"{measure}_survey", REAL, markerfacecolor="white")
            for run in runs:
                own = [row for row in rows if row["run"] == run]
                for place, row in enumerate(own):
                    offset = 0.6 * (place - (len(own) - 1) / 2) / len(own)
                    plot.draw([row], measure, series[row["model"]], offset)
                if all(row[measure] is None for row in own):
                    plot.note(run, "not estimated")
        add_legend(figure, *panels)
    return figure
