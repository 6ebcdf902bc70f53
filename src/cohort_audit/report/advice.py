"""What to do next: about one verdict, and about the whole cohort."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cohort_audit.corpus.corpus import ALL, UNNAMED
from cohort_audit.prose import listed
from cohort_audit.provenance.table import ID, Table
from cohort_audit.report.answer import OWN_CHECK
from cohort_audit.report.wording import deciding_row
from cohort_audit.settings.schema import Settings

_ANOTHER_MODEL = "Try another model, prompt or temperature"
_REMEDIES = {
    "mix": "Weight the rows, or draw personas in the population's proportions.",
    "level": f"{_ANOTHER_MODEL}, or tell the model how ill each patient is.",
    "screening": f"{_ANOTHER_MODEL}, or tell the model how ill each patient is.",
    "spread": "Give each patient a severity of their own, since demographics alone say little.",
    "gaps": f"Do not compare these groups. {_ANOTHER_MODEL}.",
    "coherence": f"Do not present single rows as real people's. {_ANOTHER_MODEL}.",
    "structure": f"Do not study links between symptoms in these rows. {_ANOTHER_MODEL}.",
}
_IF_MEANT_ILL = "If the patients are meant to be ill, audit again with population=screen-positive."


@dataclass(frozen=True)
class NextStep:
    text: str
    command: str | None = None


def remedy(tables: Mapping[str, Table], verdict: dict[str, Any], settings: Settings) -> str | None:
    """For a verdict that more rows, or other rows, could change."""
    check, row = verdict["check"], deciding_row(tables, verdict)
    if verdict["verdict"] == "unresolved" and (more := _more_rows(tables, verdict)):
        return f"Add about {more:,} rows."
    if verdict["verdict"] != "fail" or row is None:
        return None
    if check == OWN_CHECK:
        return f"Ask for at least {row['draws_needed']:,} draws of each persona and framing."
    too_ill = check in ("level", "screening") and row["simulated"] > row["survey"]
    if too_ill and not row["axis"] and _could_be_clinical(settings):
        return f"{_REMEDIES[check]} {_IF_MEANT_ILL}"
    return _REMEDIES[check]


def next_steps(
    tables: Mapping[str, Table], settings: Settings, source: str | None, run: list[str]
) -> list[NextStep]:
    """`source` is the audited file, if there is one, and `run` the options that name this run."""
    verdicts = tables["verdicts"].rows(framing=ALL)
    failed = [v for v in verdicts if v["verdict"] == "fail" and v["check"] != OWN_CHECK]
    steps = _mend(tables, failed, settings, source, run) if failed else []
    if not any(verdict["population"] for verdict in verdicts):
        steps.insert(
            0,
            NextStep(
                f"Audit again with a survey that asked the {settings.instrument.label}. "
                "docs/your-survey.md says how."
            ),
        )
    for model in dict.fromkeys(verdict["model"] for verdict in verdicts):
        # More rows cannot mend what has failed, though weights can mend the mix.
        if all(v["model"] != model or v["check"] == "mix" for v in failed):
            steps += _add_rows(tables, tables["verdicts"].rows(model=model, framing=ALL))
    return steps


def _mend(
    tables: Mapping[str, Table],
    failed: list[dict[str, Any]],
    settings: Settings,
    source: str | None,
    run: list[str],
) -> list[NextStep]:
    worst = next((v for v in failed if v["check"] == "level"), failed[0])
    number = f"{worst[ID]}.estimate"
    command = shlex.join(["cohort-audit", "explain", number, *run, "--export", "rows.csv"])
    return [NextStep(f"{remedy(tables, worst, settings)} To read the rows that failed:", command)]


def _add_rows(tables: Mapping[str, Table], verdicts: list[dict[str, Any]]) -> list[NextStep]:
    more = {v["check"]: n for v in verdicts if (n := _more_rows(tables, v))}
    if not more:
        return []
    whose = "" if verdicts[0]["model"] == UNNAMED else f" from {verdicts[0]['model']}"
    first, *rest = sorted(more, key=more.__getitem__)
    others = listed([f"{more[check]:,} for {check}" for check in rest])
    text = f"Add about {more[first]:,} rows{whose} to settle {first}, and audit again."
    return [NextStep(text + f" It would take about {others}." * bool(rest))]


def _more_rows(tables: Mapping[str, Table], verdict: dict[str, Any]) -> int:
    """Beyond the valid rows that it has, rounded up to two figures."""
    if verdict["verdict"] != "unresolved" or not verdict["rows_needed"]:
        return 0
    own = tables["quality"].rows(model=verdict["model"])
    valid = sum(row["valid"] for row in own if verdict["framing"] in (ALL, row["framing"]))
    more: int = max(verdict["rows_needed"] - valid, 0)
    step: int = 10 ** max(len(str(more)) - 2, 0)
    return -(-more // step) * step


def _could_be_clinical(settings: Settings) -> bool:
    return settings.population.is_everyone and settings.instrument.threshold is not None
