"""Where a paper's released files are, and what they are documented to hold."""

from pydantic import Field

from cohort_audit.study.record import record


@record
class ReleasedFile:
    """One download. With no published hash, its size and invariants identify it."""

    url: str
    size: int = Field(gt=0)  # In characters, with LF line ends.
    invariants: dict[str, int]
    sha256: str | None = None  # Where none is pinned, the first that is seen is recorded.

    @property
    def name(self) -> str:
        return self.url.rsplit("/", 1)[-1]


@record
class Release:
    """The corpus, the log of its temperature control, and the terms of their use."""

    terms: tuple[str, ...] = Field(min_length=1)  # Credit and licence.
    instrument: str
    corpus: ReleasedFile
    ignore: tuple[str, ...]  # Columns of the corpus that the paper does not use.
    companions: dict[str, str]  # Instrument -> its column of totals.
    control: ReleasedFile
    control_key: str  # The instrument's key in the log's replies.
    control_framing: str
    control_models: dict[str, str]  # The log's name -> the corpus's, where they differ.
