"""The short summary that ends an audit in the terminal."""

from collections.abc import Callable, Mapping

import polars as pl
from rich import box
from rich.console import Group
from rich.table import Table as Grid
from rich.text import Text

from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Table
from cohort_audit.report.exports import cell_text
from cohort_audit.report.summary import matrix, residual_of, sentences

_LOOKS = {
    "pass": Text("pass", "blue"),
    "fail": Text("fail", "red"),
    "unresolved": Text("open", "yellow"),
    "not_applicable": Text("n/a", "dim"),
}
_MOST_CLAIMS = 8


def summary(
    tables: Mapping[str, Table],
    claims: pl.DataFrame | None,
    survey: str | None,
    plain: Callable[[str], str],
) -> Group:
    """Each model's verdicts and residual. `plain` disarms text that came from users."""
    corpus = tables["corpus"].rows()[0]
    overall = {
        m: checks for (m, framing), checks in matrix(tables["verdicts"]).items() if framing == ALL
    }
    grid = Grid(box=box.SIMPLE_HEAD, padding=0, pad_edge=False)
    grid.add_column("model", overflow="fold")
    for heading in (*next(iter(overall.values())), "residual"):
        grid.add_column(heading, justify="center", no_wrap=True)
    for model, checks in overall.items():
        residual = cell_text({"residual": residual_of(model, tables)}, "residual", "points")
        grid.add_row(Text(plain(model)), *(_LOOKS[v] for v in checks.values()), residual)

    against = f", against {survey}" if survey else ", with no survey to compare them with"
    opening = f"\n{corpus['valid']:,} valid answers of {corpus['rows']:,}{against}."
    closing = [*sentences(tables), *(_claims(claims) if claims is not None else ())]
    return Group(Text(plain(opening)), grid, *(Text(plain(line)) for line in closing))


def _claims(claims: pl.DataFrame) -> list[str]:
    counts = claims["status"].value_counts(sort=False).sort("status").rows()
    unmatched = claims.filter(pl.col("status") != "match").sort(
        "status", pl.col("stated").is_null(), maintain_order=True
    )
    return [
        f"\nClaims (see claims.csv): {', '.join(f'{n} {status}' for status, n in counts)}.",
        *(
            f"  {claim['id']}: published {claim['published']}; "
            + (
                f"not checked. {claim['reason']}"
                if claim["reason"]
                else f"ours {claim['computed']}"
            )
            for claim in unmatched.head(_MOST_CLAIMS).to_dicts()
        ),
    ]
