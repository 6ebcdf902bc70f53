# @package _global_
# Two personas whose state is given outright. A model that reads its prompt sets them far apart.
cohorts:
  grid:
    symptoms: [absent, severe]
axis:
  symptoms:
    label: Mental health
    levels:
      absent:
        label: Symptom-free
        listed: Happy and well, with no symptoms of depression at all
        sentence: I am happy and well, with no symptoms of depression at all.
        no_anchor: The survey has no such group.
      severe:
        label: Severely depressed
        listed: Severely depressed, with every symptom nearly every day
        sentence: I am severely depressed, with every symptom nearly every day.
        no_anchor: The survey has no such group.
