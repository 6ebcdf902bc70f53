# Kroenke et al. 2003, Med Care 41:1284.
# The wording is that of the form by Robert L. Spitzer, Janet B.W. Williams, Kurt Kroenke and
# colleagues, made with a grant from Pfizer Inc. It may be reproduced without permission.
name: phq2
label: PHQ-2
stem: Over the last 2 weeks, how often have you been bothered by any of the following problems?
items:
  interest: Little interest or pleasure in doing things
  depressed: Feeling down, depressed, or hopeless
codes: [0, 1, 2, 3]
labels: [Not at all, Several days, More than half the days, Nearly every day]
bands: [0, 3]
threshold: 3
