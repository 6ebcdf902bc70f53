# @package _global_
# Finishes a run of paper-design that was begun with release 0.1.0's wording.
defaults:
  - paper-design
  - override /instrument: phq8-0.1.0
  - override /instrument@companion.gad7: gad7-0.1.0
  - override /instrument@companion.audit_c: audit_c-0.1.0
  - override /instrument@companion.pcl5: pcl5-0.1.0
