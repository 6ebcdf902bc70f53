# The default. It follows the paper's author's later work, "A Validity Ladder"; see docs/methods.md.
name: sound
out_of_range: drop
gateway_null: all_draws
max_correlation: 0.99
alpha: 0.05 # One-sided error of a pass, and of a fail over all of a check's comparisons.
replicates: 1000

tolerance:
  precision: 0.25 # Standard error of a persona's mean, in survey SDs.
  coherence: 1.5 # Share of answers in each tail of person fit, as a multiple of real adults'.
  gaps: 0.25 # Distance of simulated gap / survey gap from 1.
  level: 0.5 # Residual, in survey SDs.
  screening: 1.25 # Simulated prevalence / survey prevalence, or its inverse.
  min_loading: 0.30
  min_eigenvalue_ratio: 3
  min_congruence: 0.95
  max_loading_difference: 0.10 # Root mean square over the items.
  # A cohort cannot pass with less than these shares:
  min_coverage: 0.8 # of the adults whom its levels describe, covered by its cells;
  min_judged: 0.75 # of its comparable draws, in cells that the survey has;
  min_valid: 0.8 # of the answers, valid, in each framing and group.
  min_draws: 100 # Coherence and structure are not judged on fewer.
