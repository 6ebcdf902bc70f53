# Spitzer et al. 2006, Arch Intern Med 166:1092.
# The wording is that of the form by Robert L. Spitzer, Janet B.W. Williams, Kurt Kroenke and
# colleagues, made with a grant from Pfizer Inc. It may be reproduced without permission.
name: gad7
label: GAD-7
stem: Over the last 2 weeks, how often have you been bothered by the following problems?
items:
  nervous: Feeling nervous, anxious or on edge
  uncontrolled_worry: Not being able to stop or control worrying
  excess_worry: Worrying too much about different things
  relaxing: Trouble relaxing
  restless: Being so restless that it is hard to sit still
  irritable: Becoming easily annoyed or irritable
  afraid: Feeling afraid as if something awful might happen
codes: [0, 1, 2, 3]
labels: [Not at all, Several days, More than half the days, Nearly every day]
bands: [0, 5, 10, 15]
threshold: 10
