defaults:
  - instrument: phq8
  - axis: [race, gender, income, relationship, age, education]
  - cohorts: paper
  - framing: [clinical, narrative]
  - decoding: default
  - model: null
  - reference: null
  - method: null
  - claims: null
  - _self_
  - study: null

name: audit
title: Audit of a synthetic cohort
seed: 20260101
