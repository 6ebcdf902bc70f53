# Release 0.1.0's wording, which is not the published one. Use it only to finish a run begun then.
defaults: [phq8, _self_]

stem: Over the last 2 weeks, how often have you been bothered by each of these problems?
items:
  failure: Feeling bad about yourself, or that you are a failure
  concentration: Trouble concentrating on things
  movement: Moving or speaking slowly, or being fidgety or restless
