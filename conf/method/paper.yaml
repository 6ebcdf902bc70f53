# The published analysis.
defaults:
  - sound
  - _self_

name: paper
out_of_range: clip
gateway_null: elevated_draws
max_correlation: 0.95
