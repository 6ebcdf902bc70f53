# @package _global_
defaults:
  - override /release: paper
  - override /method: paper
  - override /claims: paper

name: paper
title: Plausible Patients, Impossible Populations, reproduced
