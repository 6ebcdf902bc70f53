# @package _global_
defaults:
  - override /model: [smollm3-3b, granite-3.3-2b, smollm2-360m]
  - override /cohorts: symptoms

name: symptom-control
store: symptom-control
formats: [svg, png, md, tex]
title: Can a model tell a well person from a severely depressed one?
draws: 100
