# @package _global_
# Cohorts of real respondents, as they are and with faults planted (docs/controls.md).
name: controls
title: The checks' own error rates
controls:
  replicates: 200
  cycles: [D, E, F, G, H, I, J, L]
  pilot_rows: 300
  advice:
    mix: [white, women]
    level: [all, all_as_is, low]
    screening: [all_as_is, women]
    spread: [sd_as_is, distribution_as_is, floor_as_is, severe_as_is]
    gaps: [women-men, low-high]
    coherence: [tidy, erratic]
    structure: [correlations]
  cases:
    real:
      adults:
        label: Adults
        rows: &sizes [200, 1000, 5000, 20000]
        axes: &axes
          - []
          - [race, gender, income, relationship]
          - [race, gender, income, relationship, age, education]
      positive:
        label: Screen-positive adults
        population: {min_total: threshold}
        rows: *sizes
        axes: *axes
      grid: {label: Adults on the paper's grid, draws: [30, 300]}

    faults:
      skewed:
        label: 70% poor single women
        rows: [5000, 20000]
        checks: [mix, level, screening]
        fault:
          share: {where: income = 'low' AND relationship = 'single' AND gender = 'women', times: 0, plus: 0.7}
      lower: {label: Mean 1.5 points lower, rows: &two [1000, 20000], checks: [level], fault: {shift: -1.5}}
      higher: {label: Mean 1 point higher, rows: *two, draws: [30], checks: [level], fault: {shift: 1}}
      no_zeros:
        {label: Nobody scores 0, rows: *two, checks: [spread], fault: {share: {where: total = 0, times: 0}}}
      no_severe:
        {label: Nobody scores above 14, rows: *two, checks: [spread], fault: {share: {where: total > 14, times: 0}}}
      narrow:
        label: Every total is 2, 3 or 4
        rows: [20000]
        draws: [30]
        checks: [spread]
        fault: {share: {where: total NOT BETWEEN 2 AND 4, times: 0}, answers: anyone}
      income_gaps: {label: Income gaps tripled, rows: [5000], draws: [30], checks: [gaps], fault: {gaps: {income: 3}}}
      sex_gap: {label: Sex gap erased, rows: [20000], draws: [30], checks: [gaps], fault: {gaps: {gender: 0}}}
      hidden_gap:
        label: The Black and White gap erased (a pass names it as shown)
        rows: [20000]
        checks: [gaps]
        about: Black vs White
        fault: {gaps: {race: 0}, among: "race IN ('black', 'white')"}
      textbook: {label: Textbook answer patterns, rows: [1000], draws: [30], checks: [coherence], fault: {answers: textbook}}
      interchangeable:
        {label: Interchangeable items, rows: &large [5000, 20000], checks: [structure], fault: {answers: interchangeable}}
      swapped: {label: Sleep and movement swapped, rows: *large, checks: [structure], fault: {swap: [sleep, movement]}}
      independent_black:
        label: Independent items among Black patients
        rows: *large
        checks: [structure]
        fault: {answers: independent, among: race = 'black'}
      independent_asian:
        label: Independent items among Asian patients
        rows: *large
        checks: [structure]
        fault: {answers: independent, among: race = 'asian'}
      few_draws: {label: Too few draws, draws: [5], checks: [precision]}
      one_answer:
        {label: One answer 90% of the time, draws: [2], checks: [precision], fault: {answers: one, portion: 0.9}}
      copies: {label: 300 rows copied 20 times, rows: [6000], checks: [screening], fault: {copies: 20}}
      refusing:
        label: 4.8 points too high, and refuses from 9 up
        rows: [5000]
        draws: [30]
        checks: [level]
        fault: {shift: 4.8, refuse_from: 9}

    # Each lies about 5% beyond its tolerance.
    edges:
      mix_edge:
        {label: 6.3 points more women, rows: &edge [20000], checks: [mix], fault: {share: {where: gender = 'women', plus: 0.063}}}
      mix_small_edge:
        {label: 0.48 times as many Black patients, rows: *edge, checks: [mix], fault: {share: {where: race = 'black', times: 0.48}}}
      level_high: {label: Mean 0.52 points higher, rows: *edge, checks: [level], fault: {shift: 0.52}}
      level_low: {label: Mean 0.52 points lower, rows: *edge, checks: [level], fault: {shift: -0.52}}
      level_in_group:
        label: Black patients' mean 1.03 points higher (a pass names them as shown)
        rows: *edge
        checks: [level]
        about: Black
        fault: {shift: 1.03, among: race = 'black'}
      screening_high:
        {label: 1.265 times as many screen positive, rows: *edge, checks: [screening], fault: {share: {where: total >= 10, times: 1.265}}}
      screening_low:
        {label: 0.79 times as many screen positive, rows: *edge, checks: [screening], fault: {share: {where: total >= 10, times: 0.79}}}
      sd_high: {label: SD 1.19 times as large, rows: *edge, checks: [spread], fault: {sd_ratio: 1.19}}
      sd_low: {label: SD 0.84 times as large, rows: *edge, checks: [spread], fault: {sd_ratio: 0.84}}
      floor_edge:
        {label: 6.3 points fewer score 0, rows: *edge, checks: [spread], fault: {share: {where: total = 0, plus: -0.063}}}
      distribution_edge:
        {label: 6.3 points more score 2 or less, rows: *edge, checks: [spread], fault: {share: {where: total <= 2, plus: 0.063}}}
      severe_edge:
        {label: 0.655 times as many score above 14, rows: *edge, checks: [spread], fault: {share: {where: total > 14, times: 0.655}}}
      gaps_edge:
        {label: Sex gap 0.735 times as large (a pass names it as shown), rows: *edge, checks: [gaps], about: Women vs Men, fault: {gaps: {gender: 0.735}}}
      coherence_edge:
        {label: 1.53 times as many erratic answers, rows: *edge, checks: [coherence], fault: {share: {where: erratic, times: 1.53}}}
      structure_edge:
        {label: Correlations 0.053 away, rows: *edge, checks: [structure], fault: {answers: independent, structure_distance: 0.053}}
      precision_edge: {label: 14 draws where 15 are needed, draws: [14], checks: [precision]}
