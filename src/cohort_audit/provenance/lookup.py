"""From what a reader has, such as a claim's id or a figure in a paper's text, to a number's id."""

import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from cohort_audit.errors import InputError
from cohort_audit.provenance.numbers import nearest
from cohort_audit.provenance.receipt import NUMBERS

ClaimRow = dict[str, Any]  # A row of claims.csv, as text.

_FIGURE = re.compile(r"([-+]?)([0-9]{0,15}\.?[0-9]{1,15}) ?(%?)")
_MOST_LISTED = 12


@dataclass(frozen=True)
class Printed:
    """A figure as a text prints it. One with no sign may stand for either, as in "0.13 below"."""

    value: float
    decimals: int
    signed: bool
    percent: bool

    def rounds_from(self, value: pl.Expr) -> pl.Expr:
        distance = (value if self.signed else value.abs()) - self.value
        return distance.abs().le(0.5 * 10**-self.decimals * (1 + 1e-9))


def look_up(wanted: str, numbers: pl.DataFrame, claims: list[ClaimRow]) -> list[str]:
    """The ids that `wanted` means: one, or several for a claim that lists several values."""
    if wanted in numbers["id"]:
        return [wanted]
    for claim in claims:
        if claim["id"] == wanted:
            return _numbers_of(claim, numbers)
    if (figure := _printed(wanted)) is None:
        ids = [*numbers["id"], *(claim["id"] for claim in claims)]
        near = "".join(f"\n  {name}" for name in nearest(wanted, ids))
        hint = f"Did you mean one of these?{near}" if near else f"{NUMBERS} lists them all."
        raise InputError(f"There is no number '{wanted}'. {hint}")
    # The paper's own words come first, then its published values, and last our numbers.
    for found in (_stating(figure, claims), _publishing(figure, claims, numbers)):
        if len({claim["number"] for claim in found}) == 1:
            return _numbers_of(found[0], numbers)
        if found:
            raise _ambiguous(wanted, [f"{c['id']}  (published {c['published']})" for c in found])
    close = numbers.filter(figure.rounds_from(pl.col("value")))
    close = close.filter(unit="%") if figure.percent else close
    if close.is_empty():
        raise InputError(f"No claim or number rounds to {wanted}. {NUMBERS} lists them all.")
    if close.height > 1:
        ordered = close.sort(pl.col("id").str.len_chars(), maintain_order=True)
        raise _ambiguous(wanted, [f"{n} = {v:.6g}" for n, v in ordered["id", "value"].rows()])
    return close["id"].to_list()


def _printed(text: str) -> Printed | None:
    if not (found := _FIGURE.fullmatch(text.strip().replace(",", "").replace("\u2212", "-"))):
        return None
    sign, digits, percent = found.groups()
    return Printed(float(sign + digits), len(digits.partition(".")[2]), bool(sign), bool(percent))


def _stating(figure: Printed, claims: list[ClaimRow]) -> list[ClaimRow]:
    def states(word: str) -> bool:
        stated = _printed(word.lstrip("'"))  # CSV files put an apostrophe before a sign.
        return (
            stated is not None
            and stated.percent >= figure.percent
            and figure.value == (stated.value if figure.signed else abs(stated.value))
        )

    return [claim for claim in claims if any(map(states, (claim["stated"] or "").split()))]


def _publishing(figure: Printed, claims: list[ClaimRow], numbers: pl.DataFrame) -> list[ClaimRow]:
    published = pl.Series([claim["published"] for claim in claims], dtype=pl.String)
    close = pl.select(figure.rounds_from(pl.lit(published).cast(float, strict=False))).to_series()
    shares = set(numbers.filter(unit="%")["id"])
    return [
        claim
        for claim, matches in zip(claims, close, strict=True)
        if matches and (not figure.percent or claim["number"] in shares)
    ]


def _numbers_of(claim: ClaimRow, numbers: pl.DataFrame) -> list[str]:
    ids: list[str] = (claim["number"] or "").split()
    if not ids or not all(name in numbers["id"] for name in ids):
        raise InputError(
            f"Claim {claim['id']} (published {claim['published']}) has no number in this run. "
            f"{claim['reason']}"
        )
    return ids


def _ambiguous(wanted: str, options: list[str]) -> InputError:
    lines = options[:_MOST_LISTED]
    if rest := len(options[_MOST_LISTED:]):
        lines.append(f"and {rest:,} more; give more digits to narrow them")
    return InputError(
        "\n  ".join([f"{wanted} could be any of these. Explain one by its id:", *lines])
    )
