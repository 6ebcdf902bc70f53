# The default. It follows the paper's author's later work, "A Validity Ladder"; see docs/methods.md.
name: sound
out_of_range: drop
gateway_null: all_draws
max_correlation: 0.99
alpha: 0.05 # One-sided error of a pass, and of a fail over all of a check's comparisons.
replicates: 1000

# docs/checks.md gives the reason for each.
tolerance:
  mix: 0.06 # A group's share of the cohort minus its share of the population,
  mix_effect_size: 0.2 # and Cohen's h between them, which is tighter for small groups.
  level: 0.125 # The residual, in survey SDs.
  level_in_group: 0.25 # It is never tighter than `level`.
  screening: 1.25 # Simulated prevalence / survey prevalence, or its inverse.
  sd: 1.18 # Simulated SD / survey SD, or its inverse.
  distribution: 0.06 # Any gap between the cumulative distributions, the floor's included.
  severe: 1.5 # The ratio of the shares in the top two bands, or its inverse.
  gaps: 0.25 # The distance of simulated gap / survey gap from 1.
  coherence: 1.5 # The ratio of the shares in each tail of person fit, or its inverse.
  in_group: 2 # How many times wider those of `spread` and `coherence` are within a group.
  structure: 0.05 # The root mean square difference between the item correlations.
  structure_in_group: 0.1
  max_pair_difference: 0.08 # In any one correlation.
  min_loading: 0.30
  min_eigenvalue_ratio: 3
  min_congruence: 0.95
  max_loading_difference: 0.10 # Root mean square over the items.
  precision: 0.25 # The standard error of a persona's mean, in survey SDs.
  # A cohort cannot pass with less than these shares:
  min_coverage: 0.8 # of the people whom a design's levels describe, covered by its cells;
  min_judged: 0.75 # of its rows, in cells that the survey has;
  min_valid: 0.8 # of first replies, usable, in each framing and group.
  min_draws: 100 # Coherence and structure cannot pass on fewer independent rows.
