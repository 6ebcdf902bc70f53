"""What a reproduction is held to: a paper's released files and its published numbers."""

from pydantic import Field

from cohort_audit.settings.record import record


@record
class Claim:
    """A published value, and the id in numbers.csv that should equal it.

    A list is compared element by element with a list of ids, or with one id's interval.
    """

    published: float | tuple[float, ...]
    number: str | tuple[str, ...] = ()
    tolerance: float = Field(default=0, ge=0)
    needs: tuple[str, ...] = ()  # Other ids without which it cannot be checked.
    stated: str = ""  # How the paper's summary puts it.
    unchecked: str = ""  # Why no number of ours corresponds.

    def __post_init__(self) -> None:
        if bool(self.number) == bool(self.unchecked):
            raise ValueError("give either a number, or why it is unchecked")
        wanted = len(self.published) if isinstance(self.published, tuple) else 1
        if self.number and wanted not in (
            (1, 2) if isinstance(self.number, str) else (len(self.number),)
        ):
            raise ValueError("give one number for each published value, or one for an interval")


@record
class Claims:
    """A paper's claims, by id."""

    source: str
    claims: dict[str, Claim]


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
