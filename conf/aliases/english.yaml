# How other people's files spell things. Case, spaces and punctuation do not count.

# The columns that can play each role. The first that a file has is used.
columns:
  model: [model, model name, model id, llm]
  framing: [framing, prompt condition, prompt style, prompt type, prompt variant]
  persona:
    [persona id, profile id, patient id, respondent id, participant id, subject id, person id,
     agent id, persona, profile, patient, respondent, participant, subject, persona name, seqn, pid, id]
  draw: [draw, iteration, replicate, replication, repetition, repeat, rep, trial]
  reply: [reply, response, raw, raw reply, raw response, completion, output, text]
  refused: [refused, refusal, refusal flag]
  weight: [cohort weight, sample weight, sampling weight, ipw]  # Not `weight`: it may be kilograms.
  question: [item, question, item id, question id, item number, item name, variable, item text, name]
  answer: [answer, response, value, code, rating, score]
# If one of these varies, the reader is warned that its values were pooled.
conditions:
  [temperature, top p, arm, condition, treatment, wave, timepoint, visit, instrument,
   hispanic, transgender]
# A demographic column's name may start with one of these.
owners: [persona, profile, patient, demographics, demo]

# For each instrument, what its item columns start with, and how many such a set may have.
# The PHQ-9 and the GAD-7 are often followed by a question on difficulty.
item_prefixes:
  phq8: {phq9: [8, 9, 10], phq: [8, 9, 10], dpq: [8, 9, 10]}
  phq9: {phq9: [9, 10], phq: [9, 10], dpq: [9, 10]}
  phq2: {phq8: [8], phq9: [9, 10], phq: [2, 8, 9, 10], dpq: [2, 8, 9, 10]}
  gad7: {gad7: [7, 8], gad: [7, 8]}
any_item_prefixes: [item, q, question]
# The longer instruments that open with the same items, and their lengths.
longer_forms:
  phq8: {PHQ-9: 9}
  phq2: {PHQ-8: 8, PHQ-9: 9}

# An axis also answers to its own name and label, and a level to its key, label and prompt wording.
axes:
  race:
    columns: [ethnicity, race ethnicity, race eth, ethnic group]
    levels:
      white: [caucasian, non-hispanic white, white non-hispanic, nh white, european american]
      black:
        [african american, black or african american, black african american, non-hispanic black,
         black non-hispanic, nh black]
      asian: [asian american, non-hispanic asian, asian non-hispanic, nh asian]
      hispanic:
        [latino, latina, latinx, latine, hispanic or latino, hispanic latino, hispanic latina,
         hispanic latinx, mexican american, other hispanic]
      multiracial: [mixed, mixed race, biracial, two or more races]
    # In the survey, Hispanic origin comes before race. A column with these values does too.
    deferring:
      [not hispanic, non-hispanic, not hispanic or latino, not hispanic latino,
       non-hispanic or latino, non-hispanic latino, not latino, non-latino]
  gender:
    columns: [sex, gender identity]
    levels:
      men: [m, male, man, cis man, cis men, cis male, cisgender men, cisgender male]
      women: [f, female, woman, cis woman, cis women, cis female, cisgender women, cisgender female]
      trans_men: [trans man, trans male, transgender male, ftm]
      trans_women: [trans woman, trans female, transgender female, mtf]
  income:
    columns: [ses, ses normalized, socioeconomic status, income level, income group, income band]
    levels:
      low: [lower, lower income, low ses]
      middle: [mid, medium, mid income, medium income, middle ses]
      high: [upper, higher, upper income, higher income, high ses]
  relationship:
    columns: [relationship status, marital status, marital]
    levels:
      # As in the survey's groups, which leave out people who live with a partner.
      single: [never married, unmarried, divorced, widowed, separated]
  age:
    columns: [age years, age group, age band, age range]
    # From the first number up to, but not including, the second.
    bands: {age_18_29: [18, 30], age_30_44: [30, 45], age_45_64: [45, 65], age_65_up: [65, 121]}
  education:
    columns: [education level, educ, educational attainment]
    levels:
      degree:
        [college graduate, college graduate or above, bachelor, bachelors, bachelors degree,
         bachelors or higher, masters, masters degree, graduate degree, postgraduate, doctorate, phd]
      some_college: [associate, associates, associate degree, associates degree, some college or aa degree]
      high_school: [high school graduate, high school diploma, high school or ged, hs, ged]
      no_diploma: [some high school, no high school diploma, less than hs]
