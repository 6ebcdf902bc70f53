"""Every analysis that an audit runs. A new one is a module and a line here."""

from cohort_audit.analysis.checks import CHECKS
from cohort_audit.analysis.findings import (
    additivity,
    anchors,
    blind_spots,
    conclusions,
    contrasts,
    covariance,
    decoding,
    dispersion,
    ensemble,
    factors,
    framing,
    gateway,
    interactions,
    ledger,
    pooled_covariance,
    quality,
    residuals,
    shape,
    stability,
)
from cohort_audit.analysis.tables import Analysis
from cohort_audit.analysis.verdicts import verdicts

ANALYSES: tuple[Analysis, ...] = (
    *(quality.corpus, quality.quality, quality.failures, quality.problems),
    *(anchors.anchor, anchors.validation, anchors.agreement),
    *(check.table for check in CHECKS),
    verdicts,
    *(residuals.residual, residuals.full_grid, residuals.inflation),
    *(residuals.prevalence, residuals.elevation),
    *(contrasts.contrast, contrasts.robustness, contrasts.equivalence),
    *(gateway.gateway, gateway.gateway_null, gateway.gateway_by_total, gateway.gateway_spread),
    *(stability.flip, stability.cross_framing, stability.transition, stability.crossing),
    *(dispersion.dispersion, dispersion.matched_dispersion),
    *(dispersion.sd_ratio, dispersion.sd_index),
    *(ensemble.ensemble, ensemble.ensemble_size),
    *(decoding.control, decoding.decoding),
    *(shape.shape, shape.survey_shape, shape.bands, shape.distribution),
    framing.framing,
    *(additivity.additivity, additivity.excess),
    *(interactions.interaction_test, interactions.interaction),
    covariance.covariance,
    *(pooled_covariance.pooled_covariance, pooled_covariance.covariance_floor),
    pooled_covariance.covariance_summary,
    *(factors.loadings, factors.within_persona, factors.survey_factor),
    *(factors.factor, factors.factor_congruence),
    *(ledger.between_models, ledger.ledger, ledger.discoveries),
    *(blind_spots.outside_contrast, blind_spots.proxy),
    conclusions.disagreement,
)
