"""A store of generations, read into one table of draws."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from pathlib import Path

import msgspec
import polars as pl

from cohort_audit.corpus import arms
from cohort_audit.corpus.corpus import COMPANION, Corpus
from cohort_audit.corpus.scoring import occurring_axes, reply_codes, score, score_replies
from cohort_audit.corpus.store_selection import select
from cohort_audit.errors import InputError
from cohort_audit.generation import store as stored
from cohort_audit.generation.plan import Request, battery, plan
from cohort_audit.generation.records import REPLIED, Attempt, Outcome, RequestLine
from cohort_audit.provenance.files import sha256
from cohort_audit.settings.personas import Axis, Level
from cohort_audit.settings.schema import Settings

NOT_COLLECTED = "not collected"

_BATCH = 50_000
_ATTEMPT = pl.Schema(
    {
        "request": pl.Categorical(),
        "draw": pl.Int64(),
        "outcome": pl.Categorical(),
        "cause": pl.Categorical(),
        "reply": pl.Categorical(),
        "host": pl.Categorical(),
        "served_model": pl.Categorical(),
        "off_scale": pl.Float64(),
    }
)
_REPLIED = pl.col("outcome").is_in([outcome.value for outcome in REPLIED])
_ORDER = ["arm", "model", "framing", "persona", "draw"]
_CONSTRAINED = (
    "Decoding was constrained for {models}: at each item the model could only choose among the "
    "valid codes, so every answer is valid by construction."
)

Requests = Mapping[str, Request | RequestLine]


def is_store(path: Path) -> bool:
    return bool(stored.files(path))


def read_store(
    store: Path, settings: Settings, *, planned: bool = False, where: str | None = None
) -> Corpus:
    """Read every draw that was attempted or, if `planned`, the draws that the settings ask for.

    `where` is an SQL condition. Arms and labels are worked out from the draws that it keeps.
    """
    wanted = (
        {request.id: request for own in plan(settings).values() for request in own}
        if planned
        else {}
    )
    described, attempts, paths = _read(stored.files(store), wanted if planned else None)
    requests: Requests = wanted if planned else _auditable(described, attempts, settings)
    draws = _one_row_a_draw(attempts.filter(pl.col("request").is_in(list(requests))))
    if draws.is_empty():
        asked = {name for request in described.values() for name in request.instruments}
        others = "" if settings.instrument.name in asked else ", ".join(sorted(asked))
        advice = f"It asked: {others}. Add instrument=NAME." if others else "Run `generate` first."
        study = " of this study" if planned else ""
        raise InputError(f"{store} holds no {settings.instrument.label} draws{study}. {advice}")
    if planned:
        draws = _as_planned(draws, wanted.values())

    draws = _with_hosts(draws, requests)
    left_out = len(described.keys() - requests.keys())
    selection: tuple[str, ...] = ()
    if where is not None:
        held, draws = len(draws), select(draws, requests, where)
        selection = (f"Selected {len(draws):,} of {held:,} draws where {where}.",)
    requests = {id_: requests[id_] for id_ in draws["request"].unique(maintain_order=True)}
    selected, requests = len(requests), _of_one_grid(requests, draws, settings)
    draws = _labelled(draws.filter(pl.col("request").is_in(list(requests))), requests)
    notes = _notes(draws, len(paths), left_out + selected - len(requests)) + selection
    answers = attempts.filter(pl.col("request").is_in(list(requests)), outcome=Outcome.ANSWER.value)
    if spare := len(answers) - answers.n_unique(["request", "draw"]):
        notes += (f"Answers left out because their draw already has one: {spare:,}.",)
    local = [id_ for id_, request in requests.items() if "local" in request.payload]
    constrained = ", ".join(sorted({requests[id_].model for id_ in local}))
    axes = _axes(requests, settings.axis)
    return Corpus(
        draws=_scored(draws.drop("request", "served_model"), settings),
        axes=occurring_axes(draws, axes),
        inputs={path.name: sha256(path) for path in paths},
        notes=notes,
        # A study's own caveats already speak for its models.
        caveats=(_CONSTRAINED.format(models=constrained),)
        if local and not settings.caveats
        else (),
    )


def _read(
    paths: list[Path], only: Mapping[str, Request] | None
) -> tuple[dict[str, RequestLine], pl.DataFrame, list[Path]]:
    """The requests, the attempts, and the files that those attempts came from."""
    requests: dict[str, RequestLine] = {}
    frames, used = [_ATTEMPT.to_frame()], {}
    for path in paths:
        lines = (line for line in stored.read(path) if only is None or _is_planned(line, only))
        while batch := list(islice(lines, _BATCH)):
            for request in [line for line in batch if isinstance(line, RequestLine)]:
                requests.setdefault(request.id, request)
            if attempts := [line for line in batch if isinstance(line, Attempt)]:
                columns = {name: list(map(attrgetter(name), attempts)) for name in _ATTEMPT}
                frames.append(pl.DataFrame(columns, schema=_ATTEMPT))
                used[path] = True
    table = pl.concat(frames)
    if undescribed := set(table["request"].unique()) - requests.keys():
        raise InputError(
            f"The store has attempts at request {min(undescribed)}, but no line that describes it. "
            "Restore the file that was cut."
        )
    # A writer may have compressed its file since it was read.
    return requests, table, [path if path.exists() else Path(f"{path}.gz") for path in used]


def _is_planned(line: RequestLine | Attempt, requests: Mapping[str, Request]) -> bool:
    request = requests.get(line.id if isinstance(line, RequestLine) else line.request)
    return request is not None and (isinstance(line, RequestLine) or line.draw <= request.draws)


def _auditable(
    requests: dict[str, RequestLine], attempts: pl.DataFrame, settings: Settings
) -> Requests:
    """Keep one instrument, and leave out runs that reached no model."""
    reached = {_series(requests[id_]) for id_ in attempts.filter(_REPLIED)["request"].unique()}
    instrument = settings.instrument.name
    kept = {
        id_: request
        for id_, request in requests.items()
        if instrument in (request.instruments or [instrument]) and _series(request) in reached
    }
    names: dict[str, str] = {}
    for request in kept.values():
        # One model may have been asked under its config's name and under its id.
        names[_series(request)] = min(request.model, names.get(_series(request), request.model))
    return {
        id_: msgspec.structs.replace(request, model=names[_series(request)])
        for id_, request in kept.items()
    }


def _of_one_grid(requests: Requests, draws: pl.DataFrame, settings: Settings) -> Requests:
    """Keep one set of axes: that of `cohorts.grid`, or else the one with the most draws."""
    grids: Counter[frozenset[str]] = Counter()
    for id_, count in draws["request"].value_counts().rows():
        grids[frozenset(requests[id_].traits)] += count
    axes = max(
        grids, key=lambda own: (own == settings.cohorts.grid.keys(), grids[own], sorted(own))
    )
    return {id_: request for id_, request in requests.items() if request.traits.keys() == axes}


def _series(request: Request | RequestLine) -> str:
    return str(arms.variant(request.payload, None))


def _one_row_a_draw(attempts: pl.DataFrame) -> pl.DataFrame:
    """Keep a draw's answer or else, as the most telling failure, a reply before a fault."""
    answered = pl.col("outcome") == Outcome.ANSWER.value
    # The parser's causes are few; a provider's messages are all different.
    cause = pl.coalesce(
        pl.when(pl.col("outcome") == Outcome.INVALID.value).then("cause"), "outcome"
    )
    return (
        attempts.lazy()
        .with_columns(
            failed_attempts=(~answered).sum().over("request", "draw"),
            problem=pl.when(~answered).then(cause.cast(pl.String)),
            host=pl.when(_REPLIED).then("host"),
        )
        .sort(answered, _REPLIED, descending=True, maintain_order=True)
        .unique(["request", "draw"], keep="first", maintain_order=True)
        .drop("outcome", "cause")
        .collect()
    )


def _as_planned(draws: pl.DataFrame, requests: Iterable[Request]) -> pl.DataFrame:
    counts = pl.DataFrame(
        [(request.id, request.draws) for request in requests],
        _ATTEMPT.to_frame()[:, :2].schema,
        orient="row",
    )
    asked = counts.with_columns(draw=pl.int_ranges(1, pl.col("draw") + 1)).explode("draw")
    absent = pl.col("failed_attempts").is_null()
    return asked.join(draws, on=["request", "draw"], how="left").with_columns(
        problem=pl.when(absent).then(pl.lit(NOT_COLLECTED)).otherwise("problem"),
        failed_attempts=pl.col("failed_attempts").fill_null(0),
    )


def _with_hosts(draws: pl.DataFrame, requests: Requests) -> pl.DataFrame:
    """A draw that no host answered counts against a host that was asked for the same thing."""
    series = {id_: _series(request) for id_, request in requests.items()}
    host = pl.col("host").cast(pl.String)
    same_series = pl.col("request").replace_strict(series, return_dtype=pl.Categorical)
    return draws.with_columns(host=host.fill_null(host.min().over(same_series)))


def _labelled(draws: pl.DataFrame, requests: Requests) -> pl.DataFrame:
    """Add each row's arm, model, framing, persona, prompt and traits."""
    served = draws.select("request", "host").unique()
    own = [requests[id_] for id_ in served["request"]]
    asked = [
        arms.ServedRequest(
            request.model,
            request.framing,
            request.persona,
            request.template,
            "\n\n".join(message["content"] for message in request.payload["messages"]),
            arms.variant(request.payload, at),
        )
        for request, at in zip(own, served["host"], strict=True)
    ]
    arm, model = zip(*arms.arms_and_models(asked), strict=True)
    axes = dict.fromkeys(axis for request in requests.values() for axis in request.traits)
    if taken := sorted(axes.keys() & {*draws.columns, *_ORDER, "prompt", "total"}):
        raise InputError(f"An axis may not be called '{taken[0]}'. Rename it in the grid.")
    labels = served.with_columns(
        pl.Series("arm", arm),
        pl.Series("model", model),
        pl.Series("framing", arms.framings(asked)),
        pl.Series("persona", [request.persona for request in own]),
        pl.Series("prompt", [request.prompt for request in asked], pl.Categorical),
        *(
            pl.Series(axis, [request.traits.get(axis) for request in own], pl.String)
            for axis in axes
        ),
    )
    ranked = labels.sort(_ORDER[:-1]).with_row_index("_rank")
    joined = draws.join(ranked, on=["request", "host"], nulls_equal=True).sort("_rank", "draw")
    return joined.select(*_ORDER, *axes, pl.exclude("_rank", *_ORDER, *axes))


def _scored(draws: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    instrument, *companions = battery(settings)
    for companion in companions:
        scored = score(reply_codes(draws["reply"], companion), companion)
        total = scored.select(pl.when(pl.col("problem").is_null()).then("total")).to_series()
        draws = draws.with_columns(total.alias(COMPANION + companion.name))
    optional = ["host", "off_scale", *(COMPANION + companion.name for companion in companions)]
    empty = [name for name in optional if draws[name].null_count() == len(draws)]
    return score_replies(draws.drop(empty), instrument)


def _axes(requests: Requests, configured: Mapping[str, Axis]) -> dict[str, Axis]:
    """The configured axes, with any axis or level that only the store knows added under its key."""
    axes = dict(configured)
    for name, key in sorted(
        {trait for request in requests.values() for trait in request.traits.items()}
    ):
        axis = axes.get(name) or Axis(label=name, levels={})
        if key not in axis.levels:
            axes[name] = replace(axis, levels=axis.levels | {key: Level(label=key)})
    return axes


def _notes(draws: pl.DataFrame, files: int, requests_left_out: int) -> tuple[str, ...]:
    notes = [f"Read {len(draws):,} draws from {files} store file{'s' * (files != 1)}."]
    if requests_left_out:
        notes.append(
            f"Requests left out (another instrument, no model reached, or other axes than these, "
            f"which cohorts.grid chooses): {requests_left_out:,}."
        )
    builds = draws.select("model", pl.col("served_model").cast(pl.String)).drop_nulls().unique()
    for (model,), own in builds.sort(pl.all()).group_by("model", maintain_order=True):
        if len(own) > 1:
            notes.append(f"{model} was served as each of: {', '.join(own['served_model'])}.")
    return tuple(notes)
