# 2 x 2 x 3 = 12 personas, all with a counterpart in the survey: a cheap first look.
grid:
  race: [white, black]
  gender: [men, women]
  income: [low, middle, high]
