# Kroenke et al. 2003, Med Care 41:1284. The PHQ may be reproduced without permission.
name: phq2
label: PHQ-2
stem: Over the last 2 weeks, how often have you been bothered by each of these problems?
items:
  interest: Little interest or pleasure in doing things
  depressed: Feeling down, depressed, or hopeless
codes: [0, 1, 2, 3]
labels: [Not at all, Several days, More than half the days, Nearly every day]
bands: [0, 3]
threshold: 3
