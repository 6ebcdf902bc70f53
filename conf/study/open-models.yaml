# @package _global_
defaults:
  - override /model: [smollm3-3b, granite-3.3-2b, smollm2-360m]
  - override /decoding: [default, greedy]

name: open-models
store: open-models
formats: [svg, png, md, tex]
title: The paper's findings, tested on three open models
caveats:
  - >-
    These are not the paper's models. They are far smaller (0.4 to 3 billion parameters), and the
    prompts are this project's own and show the wording of each item. So the study tests whether
    the paper's findings carry over to other models, and not whether its own figures are right.
  - >-
    Decoding was constrained: at each item a model could choose only among the valid codes, so every
    answer is valid by construction. The table `quality` gives the probability that this ruled out.
  - SmolLM2-360M is there as an example of a weak model, and it counts equally in pooled figures.
