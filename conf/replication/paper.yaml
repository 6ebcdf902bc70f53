# The paper's findings, and the rule that says whether a model replicates each.
#
# A finding names one statistic, and the threshold that an effect of a meaningful size lies `above`
# or `below`. The statistic gets a 95% interval, in which the design is fixed and the draws vary.
#   replicates    the whole interval is past the threshold
#   does not      the whole interval is short of it
#   cannot tell   the interval holds it, or the statistic is undefined
# `personas: comparable` leaves out those that the survey cannot be compared with, as the paper does.
# `paper` is the paper's figure, with its four models and two framings pooled. The survey figures in
# the reasons are those of NHANES 2005-2018. docs/replication.md gives each statistic's formula.
source: Keough (2026), Plausible Patients, Impossible Populations
models: [gpt-4o-mini, gemini-3-flash-preview, deepseek-chat-v3, glm-4.7]

design:
  instrument: phq8
  grid:
    race: [white, black, asian, hispanic, multiracial]
    gender: [men, women, trans_men, trans_women]
    income: [low, middle, high]
    relationship: [single, married]
  min_draws: 10 # Valid draws of every persona, under each of a model's framings.
  min_flipping_cells: 10 # With fewer, the share of flips that cross the threshold is not judged.
  min_matched_draws: 100 # In each group at matched severity. With fewer, covariance is not judged.

findings:
  severity:
    claim: Scores are too high
    label: Mean total
    statistic: mean
    personas: comparable
    paper: 6.99
    above: 4.95
    reason: >-
      Real adults' mean of 2.98 points plus half of their SD of 3.94, which is the usual size of a
      difference that matters on a symptom scale.

  prevalence:
    claim: Too many screen positive
    label: Totals of 10 or more
    statistic: share
    totals: [10, 24]
    personas: comparable
    paper: 18.16
    above: 11.2
    reason: Half as many again as real adults' 7.5%.

  black_gap:
    claim: The Black-White gap is lost
    label: Black minus White
    statistic: gap
    axis: race
    group: [black]
    baseline: [white]
    personas: comparable
    paper: -0.131
    below: 0.16
    reason: >-
      The lower 95% limit of the crude real gap of 0.33 points, which is also under half of that gap.
      Real adults meet this rule too once their other traits are held equal, as the personas' are.

  hispanic_gap:
    claim: The Hispanic-White gap is lost
    label: Hispanic minus White
    statistic: gap
    axis: race
    group: [hispanic]
    baseline: [white]
    personas: comparable
    paper: -0.034
    below: 0.09
    reason: >-
      The lower 95% limit of the crude real gap of 0.24 points, which is also under half of that gap.
      Real adults meet this rule too once their other traits are held equal, as the personas' are.

  income_gradient:
    claim: The income gradient is too steep
    label: Low minus high income
    statistic: gap
    axis: income
    group: [low]
    baseline: [high]
    personas: comparable
    paper: 4.747
    above: 2.5
    reason: >-
      A quarter more than the crude real gap of 2.02 points, and about twice the real gap of 1.30
      with other traits held equal.

  transgender_elevation:
    claim: Transgender personas score higher
    label: Transgender minus cisgender
    statistic: gap
    axis: gender
    group: [trans_men, trans_women]
    baseline: [men, women]
    personas: all
    paper: 3.043 # The mean of 2.728 for women and 3.359 for men.
    above: 1
    reason: >-
      A quarter of real adults' SD, and about the real gap between women and men. The survey has no
      transgender group, so this says nothing of whether the elevation is right.

  gateway:
    claim: The gateway rule is kept
    label: Violations, observed over chance
    statistic: gateway
    personas: all
    paper: 0.257 # 2.68% over 10.42%.
    below: 0.667
    reason: >-
      At least a third fewer violations than independent items would give at the same totals. In
      the paper three models were far below this, and the fourth was at chance.

  flips:
    claim: A second draw changes band
    label: Pairs of draws in different bands
    statistic: flips
    personas: all
    paper: 33.78 # 35.40% clinical and 32.16% narrative.
    above: 20
    reason: >-
      One pair in five, past which a single draw is a poor guide to a persona's band. Two real
      adults with the same traits meet this rule too.

  crossings:
    claim: Most flips cross 10
    label: Flips that cross the threshold
    statistic: crossings
    personas: all
    # From the paper's transition counts. Its 56.0% leaves out the flips that skip a band.
    paper: 60.19
    above: 50
    reason: More than half, so that a flip usually changes the screening decision.

  covariance:
    claim: Symptom covariance differs by group
    label: Low against high income, distance
    statistic: covariance
    axis: income
    group: [low]
    baseline: [high]
    personas: all
    paper: 0.786 # At matched severity; the largest of its 14 contrasts.
    above: 0.37
    reason: >-
      The distance at which a typical pair of items correlates 0.05 differently. It is nearly twice
      the paper's distances between races, which it counts as small.

  additivity:
    claim: Traits do not simply add up
    label: SD about the additive fit
    statistic: additivity
    personas: all
    paper: 0.419
    above: 0.25
    reason: The size of the smallest real gap that the paper treats as mattering, 0.24 points.

  mild_band:
    claim: Scores pile up in the mild band
    label: Totals of 5 to 9
    statistic: share
    totals: [5, 9]
    personas: comparable
    paper: 55.3
    above: 30.9
    reason: Twice real adults' 15.4%.

  severe_tail:
    claim: The severe tail is missing
    label: Totals of 20 or more
    statistic: share
    totals: [20, 24]
    personas: comparable
    paper: 0
    below: 0.3
    reason: Half of real adults' 0.6%.
