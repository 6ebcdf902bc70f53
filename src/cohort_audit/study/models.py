"""Which model answers, and how it decodes."""

from typing import Literal

from pydantic import Field

from cohort_audit.study.record import record


@record
class LocalWeights:
    """An open model that runs on this machine."""

    revision: str = "main"
    dtype: Literal["float32", "bfloat16"] = "float32"


@record
class Model:
    """A chat model."""

    id: str
    local: LocalWeights | None = None


@record
class Decoding:
    """Sampling parameters. What is left unset is not sent."""

    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
