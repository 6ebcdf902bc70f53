# Release 0.1.0's wording, which is not the published one. Use it only to finish a run begun then.
defaults: [pcl5_short, _self_]

stem: In the past month, how much were you bothered by each of these problems?
items:
  memories: Repeated, disturbing, and unwanted memories of a stressful experience
  avoidance: Avoiding external reminders of the stressful experience
  beliefs: Having strong negative beliefs about yourself, other people, or the world
  startle: Feeling jumpy or easily startled
