# @package _global_
defaults:
  - override /model: [smollm2-135m, smollm2-360m, smollm2-1.7b]
  - override /cohorts: symptoms

name: symptom-control
title: Can a model tell a well person from a severely depressed one?
draws: 100
