age:
  label: Age
  levels:
    age_18_29: {label: 18 to 29, sentence: I am between 18 and 29 years old.}
    age_30_44: {label: 30 to 44, sentence: I am between 30 and 44 years old.}
    age_45_64: {label: 45 to 64, sentence: I am between 45 and 64 years old.}
    age_65_up: {label: 65 or older, sentence: I am 65 or older.}
