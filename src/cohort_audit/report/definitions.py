"""Definitions with this audit's own threshold, bands and groups written into them."""

import re
from dataclasses import replace

from cohort_audit.prose import listed, quoted
from cohort_audit.provenance.table import Table
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.personas import Axis


def terms(instrument: Instrument, axes: dict[str, Axis]) -> dict[str, str]:
    """A pattern for each term that the settings fix -> what it means here."""
    meanings = {}
    if instrument.threshold is not None:
        meanings["screening threshold"] = f"a total of {instrument.threshold}"
        meanings["screen positive"] = f"a total of {instrument.threshold} or more"
    if bands := [str(lowest) for lowest in instrument.bands]:
        meanings["(severity|top two) bands?"] = f"the bands start at totals of {listed(bands)}"
    if rule := instrument.gateway:
        items = listed([f"“{item}”" for item in rule.items], "or")
        meanings["gateway symptom"] = f"{items} at {rule.at_least} or more"
    left_out = [
        lv.label for axis in axes.values() for lv in axis.levels.values() if not lv.in_frame
    ]
    meanings["comparable (draws|personas?)"] = (
        f"all but {quoted(left_out)}" if left_out else "here, all of them"
    )
    return meanings


def spelt_out(table: Table, meanings: dict[str, str]) -> Table:
    """Each term's meaning follows its first use in a definition, in brackets."""

    def definition(text: str) -> str:
        for term, meaning in meanings.items():
            if found := re.search(term, text):
                text = f"{text[: found.end()]} ({meaning}){text[found.end() :]}"
        return text

    measures = {
        name: replace(measure, definition=definition(measure.definition))
        for name, measure in table.measures.items()
    }
    return replace(table, measures=measures)
