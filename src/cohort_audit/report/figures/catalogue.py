"""Every figure of an audit. A new one is a function of the tables and a line here."""

from matplotlib.figure import Figure

from cohort_audit.report.figures import checks, findings, paper
from cohort_audit.report.figures.dots import Tables
from cohort_audit.report.figures.style import house_style

_FIGURES = (
    *(paper.figure1_residuals, paper.figure2_contrasts),
    *(paper.figure3_gateway_and_flips, paper.figure4_distribution),
    *(
        checks.level_and_screening,
        checks.gaps,
        checks.coherence,
        checks.structure,
        checks.precision,
    ),
    *(findings.covariance, findings.additivity, findings.temperature, findings.blind_spot),
)


def draw_figures(tables: Tables) -> dict[str, Figure]:
    """The figures that these tables support, by name."""
    with house_style():
        return {draw.__name__: figure for draw in _FIGURES if (figure := draw(tables))}
