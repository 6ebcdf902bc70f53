# @package _global_
defaults:
  - /instrument@companion.gad7: gad7
  - /instrument@companion.audit_c: audit_c
  - /instrument@companion.pcl5: pcl5_short
  - override /model: [gpt-4o-mini, gemini-3-flash, deepseek-v3, glm-4.7]

name: paper-design
title: The paper's models and design, asked afresh
json_mode: true
caveats:
  - >-
    This is not the paper's corpus. The models, personas and battery are the paper's, but the
    prompts are this project's own and, unlike the paper's, show the wording of each item.
