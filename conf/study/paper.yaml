# @package _global_
defaults:
  - override /release: paper
  - override /method: paper
  - override /claims: paper

name: paper
formats: [svg, png, md, tex]
title: The analyses of “Plausible Patients, Impossible Populations”
