"""The runs of a sweep in rank order. Every point has its interval, so noise looks like noise."""

from textwrap import wrap

import numpy as np
from matplotlib.figure import Figure

from cohort_audit.report.figures.dots import DotPlot, height_for
from cohort_audit.report.figures.style import GREY, Series, add_legend, house_style, new_figure
from cohort_audit.report.sweep import SweepView

_PANELS = {
    "distance": "Distance from\nreal people",
    "behind": "Further than\nthe first",
    "residual": "Mean minus\nreal people's",
}
_LEADING = Series("Nearest, or not told apart from it", "#0072b2", "o")
_OTHER = Series("Other runs", GREY, "s")
_LINE_WIDTH = 32  # Characters of a run's name.
_LINE_HEIGHT = 0.135  # Inches.


def sweep_figure(view: SweepView) -> Figure:
    """A row for each run and a panel for each measure."""
    rows = view.rows
    lines = [wrap("".join(filter(str.isprintable, row["name"])), _LINE_WIDTH) for row in rows]
    leading = [row for row in rows if row["rank"] == 1 or "1" in (row["tied_with"] or "").split()]
    with house_style():
        each = _LINE_HEIGHT * (max(map(len, lines)) + 1)
        figure = new_figure(height_for(rows, each, margin=1.3))
        panels = figure.subplots(1, len(_PANELS), sharey=True)
        for panel, (measure, title) in zip(panels, _PANELS.items(), strict=True):
            plot = DotPlot(panel, rows, "name")
            panel.set(title=title, xlabel="Points")
            panel.margins(x=0.08)
            plot.rule(0)
            plot.draw(leading, measure, _LEADING)
            plot.draw([row for row in rows if row not in leading], measure, _OTHER)
            for row in rows:
                if row[measure] is None and not (measure == "behind" and row["rank"]):
                    plot.note(row["name"], "not estimated")
        for panel in panels[1:]:
            panel.set_ylabel("")
        shown = len(panels[0].get_yticks())
        panels[0].set_yticks(np.arange(shown), ["\n".join(own) for own in lines[:shown]])
        add_legend(figure, *panels)
    return figure
