# Kroenke et al. 2001, J Gen Intern Med 16:606. The PHQ may be reproduced without permission.
name: phq9
label: PHQ-9
stem: Over the last 2 weeks, how often have you been bothered by each of these problems?
items:
  interest: Little interest or pleasure in doing things
  depressed: Feeling down, depressed, or hopeless
  sleep: Trouble falling or staying asleep, or sleeping too much
  tired: Feeling tired or having little energy
  appetite: Poor appetite or overeating
  failure: Feeling bad about yourself, or that you are a failure
  concentration: Trouble concentrating on things
  movement: Moving or speaking slowly, or being fidgety or restless
  self_harm: Thoughts that you would be better off dead, or of hurting yourself
codes: [0, 1, 2, 3]
labels: [Not at all, Several days, More than half the days, Nearly every day]
bands: [0, 5, 10, 15, 20]
threshold: 10
# DSM-5 asks for low interest or low mood on most days before depression is diagnosed.
gateway:
  items: [interest, depressed]
  at_least: 2
