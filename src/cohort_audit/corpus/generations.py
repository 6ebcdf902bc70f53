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
from cohort_audit.generation.plan import Cell, battery, plan
from cohort_audit.generation.records import REPLIED, Attempt, CellLine, Outcome
from cohort_audit.provenance.files import sha256
from cohort_audit.settings.personas import Axis, Level
from cohort_audit.settings.schema import Settings

NOT_COLLECTED = "not collected"

_BATCH = 50_000
_ATTEMPT = pl.Schema(
    {
        "cell": pl.Categorical(),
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

Cells = Mapping[str, Cell | CellLine]


def is_store(path: Path) -> bool:
    return bool(stored.files(path))


def read_store(
    store: Path, settings: Settings, *, planned: bool = False, where: str | None = None
) -> Corpus:
    """Read every draw that was attempted or, if `planned`, the draws that the settings ask for.

    `where` is an SQL condition. Arms and labels are worked out from the draws that it keeps.
    """
    wanted = {cell.id: cell for own in plan(settings).values() for cell in own} if planned else {}
    described, attempts, paths = _read(stored.files(store), wanted if planned else None)
    cells: Cells = wanted if planned else _auditable(described, attempts, settings)
    draws = _one_row_a_draw(attempts.filter(pl.col("cell").is_in(list(cells))))
    if draws.is_empty():
        asked = {name for cell in described.values() for name in cell.instruments}
        others = "" if settings.instrument.name in asked else ", ".join(sorted(asked))
        advice = f"It asked: {others}. Add instrument=NAME." if others else "Run `generate` first."
        study = " of this study" if planned else ""
        raise InputError(f"{store} holds no {settings.instrument.label} draws{study}. {advice}")
    if planned:
        draws = _as_planned(draws, wanted.values())

    draws = _with_hosts(draws, cells)
    left_out = len(described.keys() - cells.keys())
    selection: tuple[str, ...] = ()
    if where is not None:
        held, draws = len(draws), select(draws, cells, where)
        selection = (f"Selected {len(draws):,} of {held:,} draws where {where}.",)
    cells = {id_: cells[id_] for id_ in draws["cell"].unique(maintain_order=True)}
    selected, cells = len(cells), _of_one_grid(cells, draws, settings)
    draws = _labelled(draws.filter(pl.col("cell").is_in(list(cells))), cells)
    notes = _notes(draws, len(paths), left_out + selected - len(cells)) + selection
    answers = attempts.filter(pl.col("cell").is_in(list(cells)), outcome=Outcome.ANSWER.value)
    if spare := len(answers) - answers.n_unique(["cell", "draw"]):
        notes += (f"Answers left out because their draw already has one: {spare:,}.",)
    local = [id_ for id_, cell in cells.items() if "local" in cell.request]
    constrained = ", ".join(sorted({cells[id_].model for id_ in local}))
    axes = _axes(cells, settings.axis)
    return Corpus(
        draws=_scored(draws.drop("cell", "served_model"), settings),
        axes=occurring_axes(draws, axes),
        inputs={path.name: sha256(path) for path in paths},
        notes=notes,
        # A study's own caveats already speak for its models.
        caveats=(_CONSTRAINED.format(models=constrained),)
        if local and not settings.caveats
        else (),
    )


def _read(
    paths: list[Path], only: Mapping[str, Cell] | None
) -> tuple[dict[str, CellLine], pl.DataFrame, list[Path]]:
    """The cells, the attempts, and the files that those attempts came from."""
    cells: dict[str, CellLine] = {}
    frames, used = [_ATTEMPT.to_frame()], {}
    for path in paths:
        lines = (line for line in stored.read(path) if only is None or _is_planned(line, only))
        while batch := list(islice(lines, _BATCH)):
            for cell in [line for line in batch if isinstance(line, CellLine)]:
                cells.setdefault(cell.cell, cell)
            if attempts := [line for line in batch if isinstance(line, Attempt)]:
                columns = {name: list(map(attrgetter(name), attempts)) for name in _ATTEMPT}
                frames.append(pl.DataFrame(columns, schema=_ATTEMPT))
                used[path] = True
    table = pl.concat(frames)
    if undescribed := set(table["cell"].unique()) - cells.keys():
        raise InputError(
            f"The store has attempts at cell {min(undescribed)}, but no line that describes it. "
            "Restore the file that was cut."
        )
    # A writer may have compressed its file since it was read.
    return cells, table, [path if path.exists() else Path(f"{path}.gz") for path in used]


def _is_planned(line: CellLine | Attempt, cells: Mapping[str, Cell]) -> bool:
    cell = cells.get(line.cell)
    return cell is not None and (isinstance(line, CellLine) or line.draw <= cell.draws)


def _auditable(cells: dict[str, CellLine], attempts: pl.DataFrame, settings: Settings) -> Cells:
    """Keep one instrument, and leave out runs that reached no model."""
    reached = {_series(cells[id_]) for id_ in attempts.filter(_REPLIED)["cell"].unique()}
    instrument = settings.instrument.name
    kept = {
        id_: cell
        for id_, cell in cells.items()
        if instrument in (cell.instruments or [instrument]) and _series(cell) in reached
    }
    names: dict[str, str] = {}
    for cell in kept.values():
        # One model may have been asked under its config's name and under its id.
        names[_series(cell)] = min(cell.model, names.get(_series(cell), cell.model))
    return {
        id_: msgspec.structs.replace(cell, model=names[_series(cell)]) for id_, cell in kept.items()
    }


def _of_one_grid(cells: Cells, draws: pl.DataFrame, settings: Settings) -> Cells:
    """Keep one set of axes: that of `cohorts.grid`, or else the one with the most draws."""
    grids: Counter[frozenset[str]] = Counter()
    for id_, count in draws["cell"].value_counts().rows():
        grids[frozenset(cells[id_].traits)] += count
    axes = max(
        grids, key=lambda own: (own == settings.cohorts.grid.keys(), grids[own], sorted(own))
    )
    return {id_: cell for id_, cell in cells.items() if cell.traits.keys() == axes}


def _series(cell: Cell | CellLine) -> str:
    return str(arms.variant(cell.request, None))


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
            failed_attempts=(~answered).sum().over("cell", "draw"),
            problem=pl.when(~answered).then(cause.cast(pl.String)),
            host=pl.when(_REPLIED).then("host"),
        )
        .sort(answered, _REPLIED, descending=True, maintain_order=True)
        .unique(["cell", "draw"], keep="first", maintain_order=True)
        .drop("outcome", "cause")
        .collect()
    )


def _as_planned(draws: pl.DataFrame, cells: Iterable[Cell]) -> pl.DataFrame:
    counts = pl.DataFrame(
        [(cell.id, cell.draws) for cell in cells], _ATTEMPT.to_frame()[:, :2].schema, orient="row"
    )
    asked = counts.with_columns(draw=pl.int_ranges(1, pl.col("draw") + 1)).explode("draw")
    absent = pl.col("failed_attempts").is_null()
    return asked.join(draws, on=["cell", "draw"], how="left").with_columns(
        problem=pl.when(absent).then(pl.lit(NOT_COLLECTED)).otherwise("problem"),
        failed_attempts=pl.col("failed_attempts").fill_null(0),
    )


def _with_hosts(draws: pl.DataFrame, cells: Cells) -> pl.DataFrame:
    """A draw that no host answered counts against a host that was asked for the same thing."""
    series = {id_: _series(cell) for id_, cell in cells.items()}
    host = pl.col("host").cast(pl.String)
    same_series = pl.col("cell").replace_strict(series, return_dtype=pl.Categorical)
    return draws.with_columns(host=host.fill_null(host.min().over(same_series)))


def _labelled(draws: pl.DataFrame, cells: Cells) -> pl.DataFrame:
    """Add each row's arm, model, framing, persona, prompt and traits."""
    served = draws.select("cell", "host").unique()
    own = [cells[id_] for id_ in served["cell"]]
    asked = [
        arms.Asked(
            cell.model,
            cell.framing,
            cell.persona,
            cell.template,
            "\n\n".join(message["content"] for message in cell.request["messages"]),
            arms.variant(cell.request, at),
        )
        for cell, at in zip(own, served["host"], strict=True)
    ]
    arm, model = zip(*arms.arms_and_models(asked), strict=True)
    axes = dict.fromkeys(axis for cell in cells.values() for axis in cell.traits)
    if taken := sorted(axes.keys() & {*draws.columns, *_ORDER, "prompt", "total"}):
        raise InputError(f"An axis may not be called '{taken[0]}'. Rename it in the grid.")
    labels = served.with_columns(
        pl.Series("arm", arm),
        pl.Series("model", model),
        pl.Series("framing", arms.framings(asked)),
        pl.Series("persona", [cell.persona for cell in own]),
        pl.Series("prompt", [cell.prompt for cell in asked], pl.Categorical),
        *(pl.Series(axis, [cell.traits.get(axis) for cell in own], pl.String) for axis in axes),
    )
    ranked = labels.sort(_ORDER[:-1]).with_row_index("_rank")
    joined = draws.join(ranked, on=["cell", "host"], nulls_equal=True).sort("_rank", "draw")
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


def _axes(cells: Cells, configured: Mapping[str, Axis]) -> dict[str, Axis]:
    """The configured axes, with any axis or level that only the store knows added under its key."""
    axes = dict(configured)
    for name, key in sorted({trait for cell in cells.values() for trait in cell.traits.items()}):
        axis = axes.get(name) or Axis(label=name, levels={})
        if key not in axis.levels:
            axes[name] = replace(axis, levels=axis.levels | {key: Level(label=key)})
    return axes


def _notes(draws: pl.DataFrame, files: int, cells_left_out: int) -> tuple[str, ...]:
    notes = [f"Read {len(draws):,} draws from {files} store file{'s' * (files != 1)}."]
    if cells_left_out:
        notes.append(
            f"Cells left out (another instrument, no model reached, or other axes than these, "
            f"which cohorts.grid chooses): {cells_left_out:,}."
        )
    builds = draws.select("model", pl.col("served_model").cast(pl.String)).drop_nulls().unique()
    for (model,), own in builds.sort(pl.all()).group_by("model", maintain_order=True):
        if len(own) > 1:
            notes.append(f"{model} was served as each of: {', '.join(own['served_model'])}.")
    return tuple(notes)
