# @package _global_
defaults:
  - override /release: paper
  - override /method: paper
  - override /claims: paper

name: paper
title: The analyses of “Plausible Patients, Impossible Populations”
