"""The statistical choices of an audit, and the tolerances that its verdicts are held to."""

from typing import Literal

from pydantic import Field

from cohort_audit.settings.record import record


@record
class Tolerances:
    """How far a cohort may stray and still pass. conf/method/sound.yaml explains each."""

    precision: float = Field(gt=0)
    coherence: float = Field(gt=1)
    gaps: float = Field(gt=0, lt=0.5)
    level: float = Field(gt=0)
    level_in_group: float = Field(gt=0)
    screening: float = Field(gt=1)
    mix: float = Field(gt=0)
    mix_effect_size: float = Field(gt=0)
    sd: float = Field(gt=1)
    distribution: float = Field(gt=0)
    severe: float = Field(gt=1)
    in_group: float = Field(ge=1)
    structure: float = Field(gt=0)
    structure_in_group: float = Field(gt=0)
    max_pair_difference: float = Field(gt=0)
    min_loading: float
    min_eigenvalue_ratio: float = Field(gt=0)
    min_congruence: float = Field(gt=0, lt=1)
    max_loading_difference: float = Field(gt=0)
    min_coverage: float = Field(ge=0, le=1)
    min_judged: float = Field(ge=0, le=1)
    min_valid: float = Field(ge=0, le=1)
    min_draws: int = Field(ge=2)


@record
class Method:
    """Where the paper's choices and the later, sounder ones part."""

    name: Literal["sound", "paper"]  # Whose estimates lead in the report.
    out_of_range: Literal["drop", "clip"]
    gateway_null: Literal["all_draws", "elevated_draws"]
    max_correlation: float = Field(gt=0, le=0.999)
    alpha: float = Field(gt=0, lt=0.5)
    replicates: int = Field(ge=100, le=20_000)
    tolerance: Tolerances


@record
class Share:
    """A published percentage and its standard error."""

    percent: float = Field(gt=0)
    se: float = Field(ge=0)


@record
class Era:
    """What another survey found over one period."""

    group: Share
    baselines: dict[str, Share]


@record
class OtherSurvey:
    """Another survey's contrast on a short screen, for levels that the Reference lacks."""

    label: str
    screen: str
    items: tuple[str, ...]
    threshold: int
    axis: str
    group: tuple[str, ...]
    group_label: str
    eras: dict[str, Era]
    caveats: tuple[str, ...] = ()
