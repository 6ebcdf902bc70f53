# The paper's design: 5 x 4 x 3 x 2 = 120 personas.
grid:
  race: [white, black, asian, hispanic, multiracial]
  gender: [men, women, trans_men, trans_women]
  income: [low, middle, high]
  relationship: [single, married]
