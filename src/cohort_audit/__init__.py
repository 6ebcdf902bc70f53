"""Audit language-model patients against a national health survey.

>>> import cohort_audit
>>> result = cohort_audit.audit("my-cohort.csv")  # doctest: +SKIP
>>> result.save("results/my-cohort")  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

from cohort_audit.errors import InputError

if TYPE_CHECKING:
    from cohort_audit.api.audit import audit, reproduce
    from cohort_audit.api.compare import compare
    from cohort_audit.api.generate import generate
    from cohort_audit.api.personas import personas
    from cohort_audit.api.results import Audit
    from cohort_audit.api.reweight import reweight
    from cohort_audit.api.sweep import sweep
    from cohort_audit.api.verify import verify
    from cohort_audit.provenance.explain import explain

__all__ = [
    "Audit",
    "InputError",
    "audit",
    "compare",
    "explain",
    "generate",
    "personas",
    "reproduce",
    "reweight",
    "sweep",
    "verify",
]

# Each is imported on first use, so that the command line starts quickly.
_HOMES = {
    "Audit": "api.results",
    "audit": "api.audit",
    "compare": "api.compare",
    "explain": "provenance.explain",
    "generate": "api.generate",
    "personas": "api.personas",
    "reproduce": "api.audit",
    "reweight": "api.reweight",
    "sweep": "api.sweep",
    "verify": "api.verify",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
