defaults:
  - instrument: phq8
  - axis: [race, gender, income, relationship, age, education]
  - aliases: english
  - release: null
  - cohorts: paper
  - framing: [clinical, narrative]
  - decoding: default
  - model: null
  - provider: null
  - provider@default_provider: openrouter
  - reference: nhanes-2005-2018
  - population: adults
  - comparison: household-pulse
  - method: sound
  - claims: null
  - replication: paper
  - _self_
  - study: null

name: audit
title: Audit of a synthetic cohort
seed: 20260101
formats: [svg]  # Add png or pdf for figures, and md or tex for tables.

# Generation (docs/experiments.md)
draws: 30
temperature: null  # With top_p, it fills in each decoding that sets none. Null is not sent.
top_p: null
max_tokens: null
json_mode: false
parameters: {}  # Sent as they are, such as parameters.reasoning.effort=low.
base_url: null  # Naming a URL or a provider sends every model there, open weights included.
host: null  # On a router. Null keeps each model on the first host that answers.
price: null  # {input: ..., output: ...} in dollars for a million tokens.
max_cost: 5  # Dollars, for one command. Null lifts the cap.
concurrency: 16
attempts: 5  # Unusable replies that one run accepts for a draw.
retries: 6  # Faults of the network or the provider that one run accepts for a draw.
backoff: 0.5  # Seconds before the first retry. It doubles each time.
timeout: 600  # Seconds for one call.
threads: 1  # Of the local sampler. More than the idle cores is far slower.
