reference:
  name: invented
  label: Invented panel
  file: survey.csv
  items: [q1, q2, q3, q4, q5, q6, q7, q8]
  weight: wt
  stratum: wave
  psu: site
  groups:
    gender: {men: sex = 1, women: sex = 2}
