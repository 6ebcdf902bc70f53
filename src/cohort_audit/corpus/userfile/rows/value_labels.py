"""The value labels of an SPSS or Stata file, where they say more than its codes."""

from cohort_audit.corpus.replies import read_code
from cohort_audit.corpus.userfile.columns.roles import Columns
from cohort_audit.corpus.userfile.remarks import listing
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular import RawTable


def value_labels(
    table: RawTable, name: str, columns: Columns, settings: Settings
) -> dict[str, str]:
    """The label that replaces each of a column's codes."""
    labels = table.labels_of(name)
    if name in (*columns.items, *columns.having("answer")):
        return labels if labels and _labels_decide(labels, settings) else {}
    named = [*columns.traits, *columns.conditions.names, *columns.wanted]
    named += columns.having("model", "framing", "question")
    # A model's name is not made canonical, so its codes are still written as floats.
    return labels | {f"{code}.0": label for code, label in labels.items()} if name in named else {}


def _labels_decide(labels: dict[str, str], settings: Settings) -> bool:
    """An item's value labels settle its coding if they are all known. Otherwise its codes do,
    provided that no known label contradicts them."""
    instrument = settings.instrument
    own = settings.aliases.answer_codes(instrument, settings.file)
    read = {
        code: own.get(label.casefold(), read_code(label, instrument))
        for code, label in labels.items()
        if not label.isdigit()
    }
    if set(read.values()) >= set(instrument.codes):
        return True
    shift = settings.file.shift(instrument)
    for code, meant in read.items():
        if isinstance(meant, int) and str(meant + shift) != code:
            unknown = [labels[key] for key, value in read.items() if not isinstance(value, int)]
            raise InputError(
                f"The items label {code} as '{labels[code]}', which the {instrument.label} codes "
                f"{meant}, and not all their labels are known ({listing(unknown)}). Give their "
                "codes under file.labels, or the file's lowest code as file.first_code."
            )
    return False
