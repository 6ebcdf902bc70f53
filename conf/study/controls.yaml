# @package _global_
# Real respondents drawn through the paper's design, as they are and with faults planted.
name: controls
title: The checks' own error rates
controls:
  replicates: 200
  faults:
    none: {label: Real people, draws: [30, 1000]}
    few_draws: {label: "Real people, too few draws", draws: [5]}
    inflated: {label: Severity inflated by 3 points, shift: 3}
    income_gap: {label: Income gaps tripled, scale_gaps: {income: 3}}
    sex_gap: {label: Sex gap erased, scale_gaps: {gender: 0}, draws: [30, 60]}
    cut_tail: {label: Tail cut from 13 up, cut_from: 13}
    textbook: {label: Textbook answer patterns, textbook: true}
    shuffled: {label: Items shuffled between people, shuffle_items: true}
