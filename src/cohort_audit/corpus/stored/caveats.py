"""What a reader must know about how a store's models were served."""

import re
from collections.abc import Iterator

import polars as pl

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.stored.attempts import Requests
from cohort_audit.corpus.stored.periods import SOURCE, z_of_level_and_spread
from cohort_audit.generation.sampling_support import ignores_sampling
from cohort_audit.settings.instrument import Instrument

_CLEAR_EFFECT = 3  # In standard errors.
_WIDE_GAP = 0.5  # Between two temperatures whose draws ought to differ.
_ENOUGH_DRAWS = 30
_SNAPSHOT = re.compile(r"[-@](?:[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2}-[0-9]{2}|[0-9]{3,8}|latest)$")


def serving_caveats(draws: pl.DataFrame, requests: Requests, instrument: Instrument) -> list[str]:
    """`draws` are labelled, and still have their request, source, time and period."""
    asked = pl.DataFrame(
        [
            (id_, each.model, each.payload["model"], each.payload.get("temperature"))
            for id_, each in requests.items()
            if "local" not in each.payload
        ],
        {"request": pl.Categorical, "name": str, "asked_for": str, "temperature": float},
        orient="row",
    )
    usable = draws.filter(pl.col("problem").is_null())
    columns = ["request", "prompt", "time", "period", "total", *SOURCE, *instrument.columns]
    hosted = usable.select(columns).join(asked, on="request", maintain_order="left")
    caveats: list[str] = []
    for _, own in hosted.group_by(SOURCE, maintain_order=True):
        caveats += [*_substitution(own), *_periods(own)]
        for _, steady in own.group_by("period", maintain_order=True):
            caveats += _temperature(steady, instrument)
    return list(dict.fromkeys(caveats))


def _substitution(draws: pl.DataFrame) -> Iterator[str]:
    name, asked_for, served = draws.select("name", "asked_for", "served_model").row(0)
    if served and _bare(served) != _bare(asked_for):
        yield (
            f"The provider was asked for {asked_for} and says that {served} answered, so the "
            f"results for {name} describe {served}."
        )


def _bare(model_id: str) -> str:
    """A model's id without its maker, its variant such as :free, and its snapshot's date."""
    return squash(_SNAPSHOT.sub("", model_id.rpartition("/")[2].partition(":")[0]))


def _periods(draws: pl.DataFrame) -> Iterator[str]:
    periods = draws.group_by("period").agg(pl.col("time").min(), pl.col("total").mean())
    if len(periods) > 1:
        listed = "; ".join(
            f"period {period}, from {time[:16].replace('T', ' ')} UTC: mean total {mean:.1f}"
            for period, time, mean in periods.sort("period").rows()
        )
        yield (
            f"{draws['name'][0]} changed while its draws were collected: its answers to the same "
            f"prompts differ beyond chance. Each period is audited as its own model ({listed})."
        )


def _temperature(draws: pl.DataFrame, instrument: Instrument) -> Iterator[str]:
    name, asked_for, served = draws.select("name", "asked_for", "served_model").row(0)
    if draws["temperature"].is_null().all():
        return
    if _has_no_effect(draws, instrument):
        yield (
            f"The temperature had no detectable effect on {name}: at the lowest and the highest "
            "that were asked for, its answers have the same level and spread, within chance. The "
            "provider may ignore it, so do not read these runs as a comparison of temperatures."
        )
    elif ignores_sampling(served or asked_for):
        yield f"{served or asked_for} is known to ignore the temperature that {name} was given."
    elif (repeated := _repeated_at_zero(draws, instrument)) < 0.5:
        yield (
            f"At temperature 0, only {repeated:.0%} of the pairs of {name}'s answers to one prompt "
            "are the same. The provider may ignore the temperature."
        )


def _has_no_effect(draws: pl.DataFrame, instrument: Instrument) -> bool:
    temperature = pl.col("temperature").fill_null(1)  # The usual default.
    coldest, hottest = temperature == temperature.min(), temperature == temperature.max()
    compared = (
        draws.filter(temperature.max() - temperature.min() >= _WIDE_GAP)
        .filter(coldest | hottest)
        .with_columns(hot=hottest)
        .filter(pl.col("hot").n_unique().over("prompt") == 2)
        .sort("hot")
    )
    cold = int((~compared["hot"]).sum())
    if min(cold, len(compared) - cold) < _ENOUGH_DRAWS:
        return False
    return bool(z_of_level_and_spread(compared, "prompt", instrument)[cold - 1] < _CLEAR_EFFECT)


def _repeated_at_zero(draws: pl.DataFrame, instrument: Instrument) -> float:
    """The share of pairs of one request's draws that are equal, or 1 if there are too few."""
    greedy = draws.filter(temperature=0)
    equal, pairs = (
        greedy.group_by(keys).len().select((pl.col("len") * (pl.col("len") - 1.0)).sum()).item() / 2
        for keys in (["request", *instrument.columns], ["request"])
    )
    return float(equal / pairs) if pairs >= _ENOUGH_DRAWS else 1
