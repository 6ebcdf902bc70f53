# Items 1, 7, 9 and 18 of the PCL-5 (Weathers et al. 2013; public domain), one for each symptom
# cluster. The paper asks for four PCL-5 scores and does not say which.
name: pcl5
label: PCL-5
stem: "In the past month, how much were you bothered by:"
items:
  memories: Repeated, disturbing, and unwanted memories of the stressful experience?
  avoidance: >-
    Avoiding external reminders of the stressful experience (for example, people, places,
    conversations, activities, objects, or situations)?
  beliefs: >-
    Having strong negative beliefs about yourself, other people, or the world (for example, having
    thoughts such as: I am bad, there is something seriously wrong with me, no one can be trusted,
    the world is completely dangerous)?
  startle: Feeling jumpy or easily startled?
codes: [0, 1, 2, 3, 4]
labels: [Not at all, A little bit, Moderately, Quite a bit, Extremely]
