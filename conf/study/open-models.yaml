# @package _global_
defaults:
  - override /model: [smollm3-3b, granite-3.3-2b, smollm2-360m]
  - override /decoding: [default, greedy]

name: open-models
store: open-models
title: Three small open models on the paper's design
caveats:
  - >-
    This is not the paper's corpus. The SmolLM2 models are small and are poor simulators; the study
    shows the audit at work and neither confirms nor refutes the paper's findings.
  - >-
    Decoding was constrained: at each item the model could only choose among the valid codes, so
    every answer is valid by construction and the constraint shapes much of the smaller models' output.
