"""An instrument's rules, applied to arrays of scored answers."""

import numpy as np

from cohort_audit.arrays import Floats, Ints, Mask
from cohort_audit.study.instrument import Instrument


def gateway_items(instrument: Instrument) -> Mask:
    names = instrument.gateway.items if instrument.gateway else ()
    return np.array([name in names for name in instrument.items])


def breaks_gateway(answers: Floats | Ints, instrument: Instrument) -> Mask:
    """Whether every gateway item is below its cut, whatever the total."""
    assert instrument.gateway
    below = answers[:, gateway_items(instrument)] < instrument.gateway.at_least
    return np.asarray(below.all(axis=1))


def band_of(totals: Floats | Ints, instrument: Instrument) -> Ints:
    """Number each total's severity band from 0. An instrument without bands has just one."""
    return np.searchsorted(instrument.bands[1:], totals, side="right")


def band_names(instrument: Instrument) -> list[str]:
    return [f"{band[0]}-{band[-1]}" for band in instrument.band_ranges]
