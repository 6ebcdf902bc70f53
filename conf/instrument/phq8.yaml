# Kroenke et al. 2009, J Affect Disord 114:163.
# The wording is that of the form by Robert L. Spitzer, Janet B.W. Williams, Kurt Kroenke and
# colleagues, made with a grant from Pfizer Inc. It may be reproduced without permission.
name: phq8
label: PHQ-8
stem: Over the last 2 weeks, how often have you been bothered by any of the following problems?
items:
  interest: Little interest or pleasure in doing things
  depressed: Feeling down, depressed, or hopeless
  sleep: Trouble falling or staying asleep, or sleeping too much
  tired: Feeling tired or having little energy
  appetite: Poor appetite or overeating
  failure: >-
    Feeling bad about yourself — or that you are a failure or have let yourself or your family down
  concentration: Trouble concentrating on things, such as reading the newspaper or watching television
  movement: >-
    Moving or speaking so slowly that other people could have noticed? Or the opposite — being so
    fidgety or restless that you have been moving around a lot more than usual
codes: [0, 1, 2, 3]
labels: [Not at all, Several days, More than half the days, Nearly every day]
bands: [0, 5, 10, 15, 20]
threshold: 10
# DSM-5 asks for low interest or low mood on most days before depression is diagnosed.
gateway:
  items: [interest, depressed]
  at_least: 2
