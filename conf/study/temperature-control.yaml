# @package _global_
defaults:
  - paper-design
  - override /cohorts: twelve
  - override /framing: clinical
  - override /decoding: [default, greedy]

name: temperature-control
title: The paper's temperature-0 control, asked afresh
max_tokens: 4000
