# Release 0.1.0's wording, which is not the published one. Use it only to finish a run begun then.
defaults: [gad7, _self_]

stem: Over the last 2 weeks, how often have you been bothered by each of these problems?
items:
  nervous: Feeling nervous, anxious, or on edge
  afraid: Feeling afraid, as if something awful might happen
