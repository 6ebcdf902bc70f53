"""Published numbers, each tied to one of ours."""

from pydantic import Field

from cohort_audit.study.record import record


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
