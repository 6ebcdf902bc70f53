# Derived from the NCHS table "Indicators of Anxiety or Depression Based on Reported Frequency of
# Symptoms During Last 7 Days" (Census Bureau and NCHS Household Pulse Survey, public domain).
# Each percent is the plain mean over the periods that have a transgender estimate (34-63, 64-72);
# its standard error is the SD of those periods over the root of their number.
label: Household Pulse
screen: PHQ-2 of 3 or more
items: [interest, depressed]
threshold: 3
axis: gender
group: [trans_men, trans_women]
group_label: Transgender
eras:
  2021-2023:
    group: {percent: 57.59, se: 1.05}
    baselines:
      women: {percent: 22.80, se: 0.20}
      men: {percent: 20.37, se: 0.22}
  "2024":
    group: {percent: 45.66, se: 2.36}
    baselines:
      women: {percent: 13.475, se: 0.18}
      men: {percent: 12.80, se: 0.13}
caveats:
  - Household Pulse is an experimental online survey that runs at about twice the level of NHANES, so only its contrasts are compared, never its levels.
  - It pools transgender women and men and adjusts for nothing. Transgender respondents are younger, and age may explain part of the gap; the simulated contrast holds the other axes equal.
