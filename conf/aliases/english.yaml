# How other people's files spell things. Case, spaces and punctuation do not count.

# The columns that can play each role. The first that a file has is used.
columns:
  model: [model, model name, model id, llm, model version]
  framing: [framing, prompt condition, prompt style, prompt type, prompt variant]
  persona:
    [persona id, profile id, patient id, respondent id, participant id, subject id, person id,
     agent id, record id, user id, persona, profile, patient, respondent, participant, subject,
     persona name, seqn, pid, uid, custom id, id, response id]
  draw: [draw, iteration, replicate, replication, repetition, repeat, rep, trial]
  reply:
    [reply, response, raw, raw reply, raw response, completion, choices, candidates, output,
     content, text, messages]
  refused: [refused, refusal, refusal flag]
  weight: [cohort weight, sample weight, sampling weight, ipw]  # Not `weight`: it may be kilograms.
  instrument: [instrument, scale, questionnaire, measure, test]
  question:
    [item, question, item id, question id, item number, item name, variable, item text, name,
     loinc, code, description, instrument, scale, questionnaire, measure, test]
  answer: [answer, response, value, code, rating, score, total]
# These number draws only if their values recur, and never for one persona.
maybe_draws: [sample, sample idx, sample index, run, seed]
# A nested field's name may start with these, as in response.body.model.
wrappers:
  [response, body, result, message, output, data, metadata, meta, params, parameters, config,
   answers, responses, items, scores]
# A column that holds lists of answers is called one of these, with or without the instrument.
lists: [items, item, answers, responses, scores, ratings]
# A demographic column's name may start with one of these.
owners: [persona, profile, patient, demographics, demo, your, what is your]

# Rows that differ in one of these are kept apart. A parameter splits a model. A condition or an
# occasion splits a framing, and an occasion on which nobody answered is not counted.
parameters: [temperature, temp, top p, top k, max tokens, reasoning effort]
conditions: [prompt, template, cond, condition, arm, treatment, scenario, experiment, variant]
occasions:
  [visit, event, wave, session, phase, period, occasion, time, timepoint, day, week, month,
   repeat instrument, repeat instance]
# Rows that differ in one of these are pooled, with a caveat.
never_split: [transgender, trans]
# Words that may stand beside any of them, as in redcap_event_name.
qualifiers:
  [id, name, label, number, num, "no", index, type, version, style, group, text, system, study,
   experimental, sampling, redcap]

# For each instrument, what its item columns start with, and how many such a set may have.
# The PHQ-9 and the GAD-7 are often followed by a question on difficulty.
item_prefixes:
  phq8: {phq9: [8, 9, 10], phq: [8, 9, 10], dpq: [8, 9, 10]}
  phq9: {phq9: [9, 10], phq: [9, 10], dpq: [9, 10]}
  phq2: {phq8: [8], phq9: [9, 10], phq: [2, 8, 9, 10], dpq: [2, 8, 9, 10]}
  gad7: {gad7: [7, 8], gad: [7, 8]}
any_item_prefixes: [item, q, question]
# Words that mark each item, in order, in names such as PHQ8_NoInterest. One of five letters or
# more may be part of a word.
item_keywords:
  phq8: &phq
    - [interest, anhedon, pleasure, fun]
    - [depress, mood, down, hopeless, sad]
    - [sleep, insomn]
    - [tired, energy, fatigue]
    - [appetite, eating, eat]
    - [failure, guilt, worth, esteem, bad]
    - [concentr, focus]
    - [moving, movement, motor, pace, slow, restless, agitat]
    - [suicid, harm, selfharm, dead, death, hurting]
  phq9: *phq
  phq2: *phq
  gad7:
    - [nervous, anxious, edge]
    - [control, stop]
    - [toomuch, excess, different]
    - [relax]
    - [restless, still]
    - [irritab, annoy]
    - [afraid, awful, fear]
# The longer instruments that open with the same items, and their lengths.
longer_forms:
  phq8: {PHQ-9: 9}
  phq2: {PHQ-8: 8, PHQ-9: 9}
# Other wordings of an instrument's answers.
answer_labels:
  More than half the days: [more than half, more than half of the days, over half the days]
  Nearly every day: [nearly everyday, almost every day, almost everyday]
# A total is named by these and its instrument, in any order, or by its LOINC code.
total_words: [total, tot, sum, summed, score]
total_codes: {phq9: [44261-6], phq2: [55758-7], gad7: [70274-6]}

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
    flags:
      hispanic:
        [hispanic, is hispanic, hispanic origin, hispanic ethnicity, hispanic or latino,
         hispanic latino, latino, latinx]
  gender:
    columns: [sex, gender identity]
    closed: true  # The survey's adults are all men or women.
    levels:
      men: [m, male, man, cis man, cis men, cis male, cisgender men, cisgender male]
      women: [f, female, woman, cis woman, cis women, cis female, cisgender women, cisgender female]
      trans_men: [trans man, trans male, transgender male, ftm]
      trans_women: [trans woman, trans female, transgender female, mtf]
  income:
    columns: [ses, ses normalized, socioeconomic status, income level, income group, income band,
              household income, annual income]
    amounts: NHANES is cut at 1.3 and 3.5 times the poverty line for the family's size.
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
