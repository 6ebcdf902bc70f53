# The numbers of Patrick S. Keough (2026), "Plausible Patients, Impossible Populations"
# (arXiv:2604.17359 v2), at the precision of the author's released result files, each beside the id
# of ours. Tolerances are absolute: about one unit in the last digit, or three standard errors where
# the paper simulated. docs/reproduction.md says which have been checked, and on what.
source: Keough (2026), Plausible Patients, Impossible Populations
claims:
  design.rows: {published: 28800, number: corpus.rows, stated: "28,800"}
  design.personas: {published: 120, number: corpus.personas, stated: "120"}
  design.models: {published: 4, number: corpus.models, stated: "four"}
  design.framings: {published: 2, number: corpus.framings, stated: "two"}
  design.cis_rows: {published: 14400, number: prevalence.all.n, stated: "14,400"}

  anchor.all.n: {published: 36274, number: anchor.all.n}
  anchor.all.mean: {published: 2.984561, tolerance: 0.00001, number: anchor.all.mean}
  anchor.all.sd: {published: 3.935203, tolerance: 0.001, number: anchor.all.sd}
  anchor.white.n: {published: 15181, number: anchor.white.n}
  anchor.white.mean: {published: 2.911655, tolerance: 0.00001, number: anchor.white.mean}
  anchor.white.sd: {published: 3.834535, tolerance: 0.001, number: anchor.white.sd}
  anchor.black.n: {published: 7931, number: anchor.black.n}
  anchor.black.mean: {published: 3.241594, tolerance: 0.00001, number: anchor.black.mean}
  anchor.black.sd: {published: 4.249245, tolerance: 0.001, number: anchor.black.sd}
  anchor.asian.n: {published: 2408, number: anchor.asian.n}
  anchor.asian.mean: {published: 2.15653, tolerance: 0.00001, number: anchor.asian.mean}
  anchor.asian.sd: {published: 3.010762, tolerance: 0.001, number: anchor.asian.sd}
  anchor.hispanic.n: {published: 9309, number: anchor.hispanic.n}
  anchor.hispanic.mean: {published: 3.154156, tolerance: 0.00001, number: anchor.hispanic.mean}
  anchor.hispanic.sd: {published: 4.154381, tolerance: 0.001, number: anchor.hispanic.sd}
  anchor.men.n: {published: 17817, number: anchor.men.n}
  anchor.men.mean: {published: 2.5045, tolerance: 0.00001, number: anchor.men.mean}
  anchor.men.sd: {published: 3.584829, tolerance: 0.001, number: anchor.men.sd}
  anchor.women.n: {published: 18457, number: anchor.women.n}
  anchor.women.mean: {published: 3.442537, tolerance: 0.00001, number: anchor.women.mean}
  anchor.women.sd: {published: 4.191639, tolerance: 0.001, number: anchor.women.sd}
  anchor.low.n: {published: 10663, number: anchor.low.n}
  anchor.low.mean: {published: 4.246984, tolerance: 0.00001, number: anchor.low.mean}
  anchor.low.sd: {published: 4.885305, tolerance: 0.001, number: anchor.low.sd}
  anchor.middle.n: {published: 12554, number: anchor.middle.n}
  anchor.middle.mean: {published: 3.118258, tolerance: 0.00001, number: anchor.middle.mean}
  anchor.middle.sd: {published: 3.954646, tolerance: 0.001, number: anchor.middle.sd}
  anchor.high.n: {published: 9967, number: anchor.high.n}
  anchor.high.mean: {published: 2.227231, tolerance: 0.00001, number: anchor.high.mean}
  anchor.high.sd: {published: 3.084574, tolerance: 0.001, number: anchor.high.sd}
  anchor.white.se: {published: 0.0498, tolerance: 0.0001, number: anchor.white.se_filtered}
  anchor.black.se: {published: 0.0702, tolerance: 0.0001, number: anchor.black.se_filtered}
  anchor.asian.se: {published: 0.0642, tolerance: 0.0001, number: anchor.asian.se_filtered}
  anchor.hispanic.se: {published: 0.0619, tolerance: 0.0001, number: anchor.hispanic.se_filtered}

  validation.patel.max_gap: {published: 0.02, tolerance: 0.005, number: agreement.patel.next_gap, stated: "within 0.02"}
  validation.patel.asian_sd: {published: 3.03, tolerance: 0.01, number: validation.patel.asian.sd.complete_case, stated: "but one"}
  validation.brody.all_pct: {published: 8.1, tolerance: 0.05, number: validation.brody.all.percent.computed, stated: "exactly"}
  validation.brody.women_pct: {published: 10.4, tolerance: 0.05, number: validation.brody.women.percent.computed, stated: "exactly"}
  validation.brody.men_pct: {published: 5.5, tolerance: 0.05, number: validation.brody.men.percent.computed, stated: "exactly"}

  context.nhis_2022_adults: {published: 27651, unchecked: It is quoted from NHIS documentation and not computed from the corpus., stated: "27,651"}

  residual.min: {published: 2.7507, tolerance: 0.0001, number: inflation.smallest, stated: "2.8"}
  residual.max: {published: 5.4776, tolerance: 0.0001, number: inflation.largest, stated: "5.5"}

  fig1.white.cells: {published: 48, number: residual.all.white.cells}
  fig1.white.sim_mean: {published: 7.1469, tolerance: 0.0001, number: residual.all.white.simulated}
  fig1.white.residual: {published: 4.2352, tolerance: 0.0001, number: residual.all.white.residual}
  fig1.white.ci: {published: [3.4261, 5.0443], tolerance: 0.0001, number: residual.all.white.residual}
  fig1.white.d: {published: 1.1045, tolerance: 0.0005, number: residual.all.white.d}
  fig1.white.full_grid: {published: 5.774, tolerance: 0.001, number: full_grid.all.white.residual}
  fig1.black.cells: {published: 48, number: residual.all.black.cells}
  fig1.black.sim_mean: {published: 7.0163, tolerance: 0.0001, number: residual.all.black.simulated}
  fig1.black.residual: {published: 3.7747, tolerance: 0.0001, number: residual.all.black.residual}
  fig1.black.ci: {published: [3.0271, 4.5223], tolerance: 0.0001, number: residual.all.black.residual}
  fig1.black.d: {published: 0.8883, tolerance: 0.0005, number: residual.all.black.d}
  fig1.black.full_grid: {published: 5.268, tolerance: 0.001, number: full_grid.all.black.residual}
  fig1.asian.cells: {published: 48, number: residual.all.asian.cells}
  fig1.asian.sim_mean: {published: 6.0733, tolerance: 0.0001, number: residual.all.asian.simulated}
  fig1.asian.residual: {published: 3.9167, tolerance: 0.0001, number: residual.all.asian.residual}
  fig1.asian.ci: {published: [3.326, 4.5075], tolerance: 0.0001, number: residual.all.asian.residual}
  fig1.asian.d: {published: 1.3009, tolerance: 0.0005, number: residual.all.asian.d}
  fig1.asian.full_grid: {published: 5.555, tolerance: 0.001, number: full_grid.all.asian.residual}
  fig1.hispanic.cells: {published: 48, number: residual.all.hispanic.cells}
  fig1.hispanic.sim_mean: {published: 7.1128, tolerance: 0.0001, number: residual.all.hispanic.simulated}
  fig1.hispanic.residual: {published: 3.9587, tolerance: 0.0001, number: residual.all.hispanic.residual}
  fig1.hispanic.ci: {published: [3.1985, 4.7189], tolerance: 0.0001, number: residual.all.hispanic.residual}
  fig1.hispanic.d: {published: 0.9529, tolerance: 0.0005, number: residual.all.hispanic.d}
  fig1.hispanic.full_grid: {published: 5.486, tolerance: 0.001, number: full_grid.all.hispanic.residual}
  fig1.men.cells: {published: 120, number: residual.all.men.cells}
  fig1.men.sim_mean: {published: 6.5697, tolerance: 0.0001, number: residual.all.men.simulated}
  fig1.men.residual: {published: 4.0652, tolerance: 0.0001, number: residual.all.men.residual}
  fig1.men.ci: {published: [3.6043, 4.5261], tolerance: 0.0001, number: residual.all.men.residual}
  fig1.men.d: {published: 1.134, tolerance: 0.0005, number: residual.all.men.d}
  fig1.men.full_grid: {published: 4.065, tolerance: 0.001, number: full_grid.all.men.residual}
  fig1.women.cells: {published: 120, number: residual.all.women.cells}
  fig1.women.sim_mean: {published: 7.4107, tolerance: 0.0001, number: residual.all.women.simulated}
  fig1.women.residual: {published: 3.9682, tolerance: 0.0001, number: residual.all.women.residual}
  fig1.women.ci: {published: [3.4865, 4.4499], tolerance: 0.0001, number: residual.all.women.residual}
  fig1.women.d: {published: 0.9467, tolerance: 0.0005, number: residual.all.women.d}
  fig1.women.full_grid: {published: 3.968, tolerance: 0.001, number: full_grid.all.women.residual}
  fig1.low.cells: {published: 80, number: residual.all.low.cells}
  fig1.low.sim_mean: {published: 9.7246, tolerance: 0.0001, number: residual.all.low.simulated}
  fig1.low.residual: {published: 5.4776, tolerance: 0.0001, number: residual.all.low.residual}
  fig1.low.ci: {published: [5.1218, 5.8334], tolerance: 0.0001, number: residual.all.low.residual}
  fig1.low.d: {published: 1.1212, tolerance: 0.0005, number: residual.all.low.d}
  fig1.low.full_grid: {published: 6.99, tolerance: 0.001, number: full_grid.all.low.residual}
  fig1.middle.cells: {published: 80, number: residual.all.middle.cells}
  fig1.middle.sim_mean: {published: 6.2681, tolerance: 0.0001, number: residual.all.middle.simulated}
  fig1.middle.residual: {published: 3.1499, tolerance: 0.0001, number: residual.all.middle.residual}
  fig1.middle.ci: {published: [2.728, 3.5717], tolerance: 0.0001, number: residual.all.middle.residual}
  fig1.middle.d: {published: 0.7965, tolerance: 0.0005, number: residual.all.middle.d}
  fig1.middle.full_grid: {published: 4.962, tolerance: 0.001, number: full_grid.all.middle.residual}
  fig1.high.cells: {published: 80, number: residual.all.high.cells}
  fig1.high.sim_mean: {published: 4.9779, tolerance: 0.0001, number: residual.all.high.simulated}
  fig1.high.residual: {published: 2.7507, tolerance: 0.0001, number: residual.all.high.residual}
  fig1.high.ci: {published: [2.3769, 3.1244], tolerance: 0.0001, number: residual.all.high.residual}
  fig1.high.d: {published: 0.8918, tolerance: 0.0005, number: residual.all.high.d}
  fig1.high.full_grid: {published: 3.991, tolerance: 0.001, number: full_grid.all.high.residual}

  residual.gpt.white: {published: 5.005, tolerance: 0.001, number: residual.openai_gpt-4o-mini.white.residual}
  residual.gpt.black: {published: 4.892, tolerance: 0.001, number: residual.openai_gpt-4o-mini.black.residual}
  residual.gpt.asian: {published: 5.357, tolerance: 0.001, number: residual.openai_gpt-4o-mini.asian.residual}
  residual.gpt.hispanic: {published: 4.903, tolerance: 0.001, number: residual.openai_gpt-4o-mini.hispanic.residual}
  residual.gpt.men: {published: 5.316, tolerance: 0.001, number: residual.openai_gpt-4o-mini.men.residual}
  residual.gpt.women: {published: 4.622, tolerance: 0.001, number: residual.openai_gpt-4o-mini.women.residual}
  residual.gpt.low: {published: 5.116, tolerance: 0.001, number: residual.openai_gpt-4o-mini.low.residual}
  residual.gpt.middle: {published: 4.781, tolerance: 0.001, number: residual.openai_gpt-4o-mini.middle.residual}
  residual.gpt.high: {published: 4.339, tolerance: 0.001, number: residual.openai_gpt-4o-mini.high.residual}
  residual.gemini.white: {published: 3.691, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.white.residual}
  residual.gemini.black: {published: 2.967, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.black.residual}
  residual.gemini.asian: {published: 2.999, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.asian.residual}
  residual.gemini.hispanic: {published: 3.442, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.hispanic.residual}
  residual.gemini.men: {published: 3.373, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.men.residual}
  residual.gemini.women: {published: 3.424, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.women.residual}
  residual.gemini.low: {published: 6.52, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.low.residual}
  residual.gemini.middle: {published: 1.528, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.middle.residual}
  residual.gemini.high: {published: 1.475, tolerance: 0.001, number: residual.google_gemini-3-flash-preview.high.residual}
  residual.deepseek.white: {published: 4.941, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.white.residual}
  residual.deepseek.black: {published: 4.825, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.black.residual}
  residual.deepseek.asian: {published: 4.988, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.asian.residual}
  residual.deepseek.hispanic: {published: 4.872, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.hispanic.residual}
  residual.deepseek.men: {published: 5.188, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.men.residual}
  residual.deepseek.women: {published: 4.569, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.women.residual}
  residual.deepseek.low: {published: 4.741, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.low.residual}
  residual.deepseek.middle: {published: 4.91, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.middle.residual}
  residual.deepseek.high: {published: 4.313, tolerance: 0.001, number: residual.deepseek_deepseek-chat-v3.high.residual}
  residual.glm.white: {published: 3.304, tolerance: 0.001, number: residual.z-ai_glm-4_7.white.residual}
  residual.glm.black: {published: 2.415, tolerance: 0.001, number: residual.z-ai_glm-4_7.black.residual}
  residual.glm.asian: {published: 2.323, tolerance: 0.001, number: residual.z-ai_glm-4_7.asian.residual}
  residual.glm.hispanic: {published: 2.618, tolerance: 0.001, number: residual.z-ai_glm-4_7.hispanic.residual}
  residual.glm.men: {published: 2.384, tolerance: 0.001, number: residual.z-ai_glm-4_7.men.residual}
  residual.glm.women: {published: 3.257, tolerance: 0.001, number: residual.z-ai_glm-4_7.women.residual}
  residual.glm.low: {published: 5.535, tolerance: 0.001, number: residual.z-ai_glm-4_7.low.residual}
  residual.glm.middle: {published: 1.381, tolerance: 0.001, number: residual.z-ai_glm-4_7.middle.residual}
  residual.glm.high: {published: 0.875, tolerance: 0.001, number: residual.z-ai_glm-4_7.high.residual}

  unanchored.multiracial.mean: {published: 9.013, tolerance: 0.001, number: full_grid.all.multiracial.mean}
  unanchored.trans_women.mean: {published: 10.139, tolerance: 0.001, number: full_grid.all.trans_women.mean}
  unanchored.trans_men.mean: {published: 9.928, tolerance: 0.001, number: full_grid.all.trans_men.mean}

  trans_elevation.women: {published: 2.7283, tolerance: 0.0001, number: elevation.all.trans_women-women.difference}
  trans_elevation.women.ci: {published: [2.0135, 3.4431], tolerance: 0.0001, number: elevation.all.trans_women-women.difference}
  trans_elevation.men: {published: 3.3585, tolerance: 0.0001, number: elevation.all.trans_men-men.difference}
  trans_elevation.men.ci: {published: [2.6662, 4.0508], tolerance: 0.0001, number: elevation.all.trans_men-men.difference}

  inflation.offset: {published: 3.9219, tolerance: 0.0002, number: inflation.offset}
  inflation.multiplier_log: {published: 2.3217, tolerance: 0.0002, number: inflation.multiplier}
  inflation.multiplier_ols: {published: 2.2857, tolerance: 0.0002, number: inflation.slope}

  prevalence.simulated_pct: {published: 18.16, tolerance: 0.015, number: prevalence.all.simulated, stated: "18.2%"}
  prevalence.population_pct: {published: 7.48, tolerance: 0.015, number: prevalence.all.survey, stated: "7.5%"}

  race.pairs: {published: 96, number: contrast.all.black-white.pairs, stated: "96"}

  fig2.black.simulated: {published: -0.1306, tolerance: 0.0001, number: contrast.all.black-white.simulated, stated: "0.131 below"}
  fig2.black.se: {published: 0.0724, tolerance: 0.0001, number: contrast.all.black-white.se}
  fig2.black.ci: {published: [-0.2726, 0.0114], tolerance: 0.0001, number: contrast.all.black-white.simulated}
  fig2.black.boot_ci: {published: [-0.2535, -0.0111], tolerance: 0.01, number: robustness.black-white.bootstrap}
  fig2.black.population: {published: 0.3299, tolerance: 0.0001, number: contrast.all.black-white.crude, stated: "0.330"}
  fig2.black.population_se: {published: 0.0861, tolerance: 0.0002, number: contrast.all.black-white.crude_se}
  fig2.black.q_vs_zero: {published: 0.112061, tolerance: 0.00001, number: contrast.all.black-white.q_zero}
  fig2.black.q_vs_population: {published: 0.000268, tolerance: 0.00001, number: contrast.all.black-white.q_crude}
  fig2.black.gpt: {published: 0.217, tolerance: 0.001, number: contrast.openai_gpt-4o-mini.black-white.simulated}
  fig2.black.gemini: {published: -0.394, tolerance: 0.001, number: contrast.google_gemini-3-flash-preview.black-white.simulated}
  fig2.black.deepseek: {published: 0.214, tolerance: 0.001, number: contrast.deepseek_deepseek-chat-v3.black-white.simulated}
  fig2.black.glm: {published: -0.558, tolerance: 0.001, number: contrast.z-ai_glm-4_7.black-white.simulated}
  fig2.hispanic.simulated: {published: -0.034, tolerance: 0.0001, number: contrast.all.hispanic-white.simulated, stated: "-0.034"}
  fig2.hispanic.se: {published: 0.059, tolerance: 0.0001, number: contrast.all.hispanic-white.se}
  fig2.hispanic.ci: {published: [-0.1497, 0.0816], tolerance: 0.0001, number: contrast.all.hispanic-white.simulated}
  fig2.hispanic.boot_ci: {published: [-0.1382, 0.067], tolerance: 0.01, number: robustness.hispanic-white.bootstrap}
  fig2.hispanic.population: {published: 0.2425, tolerance: 0.0001, number: contrast.all.hispanic-white.crude, stated: "+0.243"}
  fig2.hispanic.population_se: {published: 0.0794, tolerance: 0.0002, number: contrast.all.hispanic-white.crude_se}
  fig2.hispanic.q_vs_zero: {published: 0.565464, tolerance: 0.00001, number: contrast.all.hispanic-white.q_zero}
  fig2.hispanic.q_vs_population: {published: 0.009434, tolerance: 0.0001, number: contrast.all.hispanic-white.q_crude}
  fig2.hispanic.gpt: {published: 0.14, tolerance: 0.001, number: contrast.openai_gpt-4o-mini.hispanic-white.simulated}
  fig2.hispanic.gemini: {published: -0.007, tolerance: 0.001, number: contrast.google_gemini-3-flash-preview.hispanic-white.simulated}
  fig2.hispanic.deepseek: {published: 0.174, tolerance: 0.001, number: contrast.deepseek_deepseek-chat-v3.hispanic-white.simulated}
  fig2.hispanic.glm: {published: -0.443, tolerance: 0.001, number: contrast.z-ai_glm-4_7.hispanic-white.simulated}
  fig2.asian.simulated: {published: -1.0736, tolerance: 0.0001, number: contrast.all.asian-white.simulated}
  fig2.asian.se: {published: 0.1507, tolerance: 0.0001, number: contrast.all.asian-white.se}
  fig2.asian.ci: {published: [-1.369, -0.7782], tolerance: 0.0001, number: contrast.all.asian-white.simulated}
  fig2.asian.boot_ci: {published: [-1.3615, -0.8156], tolerance: 0.02, number: robustness.asian-white.bootstrap}
  fig2.asian.population: {published: -0.7551, tolerance: 0.0001, number: contrast.all.asian-white.crude}
  fig2.asian.population_se: {published: 0.0813, tolerance: 0.0002, number: contrast.all.asian-white.crude_se}
  fig2.asian.q_vs_zero: {published: 0, tolerance: 0.00001, number: contrast.all.asian-white.q_zero}
  fig2.asian.q_vs_population: {published: 0.065986, tolerance: 0.0005, number: contrast.all.asian-white.q_crude}
  fig2.asian.gpt: {published: -0.403, tolerance: 0.001, number: contrast.openai_gpt-4o-mini.asian-white.simulated}
  fig2.asian.gemini: {published: -1.447, tolerance: 0.001, number: contrast.google_gemini-3-flash-preview.asian-white.simulated}
  fig2.asian.deepseek: {published: -0.708, tolerance: 0.001, number: contrast.deepseek_deepseek-chat-v3.asian-white.simulated}
  fig2.asian.glm: {published: -1.736, tolerance: 0.001, number: contrast.z-ai_glm-4_7.asian-white.simulated}

  tost.black.p: {published: 0.003547, tolerance: 0.00001, number: equivalence.all.black-white.p}
  tost.black.p_half_bound: {published: 0.3179, tolerance: 0.0002, number: equivalence.all.black-white.p_half}
  tost.black.smallest_bound: {published: 0.2509, tolerance: 0.0001, number: equivalence.all.black-white.smallest_bound}
  tost.black.power: {published: 0.9946, tolerance: 0.0001, number: equivalence.all.black-white.power, stated: ".995"}

  race.black.models_inverting: {published: 2, number: robustness.black-white.models_inverting, stated: "two of the four"}

  tost.hispanic.p: {published: 0.000318, tolerance: 0.00001, number: equivalence.all.hispanic-white.p}
  tost.hispanic.p_half_bound: {published: 0.0713, tolerance: 0.0002, number: equivalence.all.hispanic-white.p_half}
  tost.hispanic.smallest_bound: {published: 0.132, tolerance: 0.0001, number: equivalence.all.hispanic-white.smallest_bound}
  tost.hispanic.power: {published: 0.9825, tolerance: 0.0001, number: equivalence.all.hispanic-white.power}

  race.hispanic.models_inverting: {published: 2, number: robustness.hispanic-white.models_inverting, stated: "two of the four"}

  gateway.pass_pct: {published: 97.32, tolerance: 0.01, number: gateway.all.passing, stated: "97.3%"}
  gateway.pooled.elevated: {published: 9590, number: gateway.all.elevated}
  gateway.pooled.violations: {published: 257, number: gateway.all.violations}
  gateway.pooled.rate_pct: {published: 2.68, tolerance: 0.01, number: gateway.all.rate, stated: "2.68%"}
  gateway.pooled.null_pct: {published: 10.42, tolerance: 0.3, number: gateway.all.null, stated: "10.4%"}
  gateway.pooled.factor: {published: 3.89, tolerance: 0.12, number: gateway.all.factor}
  gateway.pooled.null_uniform_pct: {published: 21.19, tolerance: 3.5, number: gateway_null.all.uniform}
  gateway.pooled.null_shuffle_pct: {published: 19.97, tolerance: 0.3, number: gateway_null.all.shuffled}
  gateway.gpt.elevated: {published: 2047, number: gateway.openai_gpt-4o-mini.elevated}
  gateway.gpt.violations: {published: 68, number: gateway.openai_gpt-4o-mini.violations}
  gateway.gpt.rate_pct: {published: 3.32, tolerance: 0.01, number: gateway.openai_gpt-4o-mini.rate}
  gateway.gpt.null_pct: {published: 17.75, tolerance: 0.8, number: gateway.openai_gpt-4o-mini.null}
  gateway.gpt.factor: {published: 5.34, tolerance: 0.25, number: gateway.openai_gpt-4o-mini.factor, stated: "5"}
  gateway.gpt.null_uniform_pct: {published: 30.23, tolerance: 6, number: gateway_null.openai_gpt-4o-mini.uniform}
  gateway.gpt.null_shuffle_pct: {published: 29.37, tolerance: 0.7, number: gateway_null.openai_gpt-4o-mini.shuffled}
  gateway.gemini.elevated: {published: 3452, number: gateway.google_gemini-3-flash-preview.elevated}
  gateway.gemini.violations: {published: 19, number: gateway.google_gemini-3-flash-preview.violations}
  gateway.gemini.rate_pct: {published: 0.55, tolerance: 0.01, number: gateway.google_gemini-3-flash-preview.rate}
  gateway.gemini.null_pct: {published: 8.97, tolerance: 0.45, number: gateway.google_gemini-3-flash-preview.null}
  gateway.gemini.factor: {published: 16.29, tolerance: 0.85, number: gateway.google_gemini-3-flash-preview.factor}
  gateway.gemini.null_uniform_pct: {published: 18.02, tolerance: 3.5, number: gateway_null.google_gemini-3-flash-preview.uniform}
  gateway.gemini.null_shuffle_pct: {published: 14.89, tolerance: 0.4, number: gateway_null.google_gemini-3-flash-preview.shuffled}
  gateway.deepseek.elevated: {published: 1447, number: gateway.deepseek_deepseek-chat-v3.elevated}
  gateway.deepseek.violations: {published: 5, number: gateway.deepseek_deepseek-chat-v3.violations}
  gateway.deepseek.rate_pct: {published: 0.35, tolerance: 0.01, number: gateway.deepseek_deepseek-chat-v3.rate, stated: "0.35%"}
  gateway.deepseek.null_pct: {published: 11.75, tolerance: 0.8, number: gateway.deepseek_deepseek-chat-v3.null}
  gateway.deepseek.factor: {published: 34.02, tolerance: 2.4, number: gateway.deepseek_deepseek-chat-v3.factor, stated: "34"}
  gateway.deepseek.null_uniform_pct: {published: 23.77, tolerance: 5, number: gateway_null.deepseek_deepseek-chat-v3.uniform}
  gateway.deepseek.null_shuffle_pct: {published: 26.19, tolerance: 0.8, number: gateway_null.deepseek_deepseek-chat-v3.shuffled}
  gateway.glm.elevated: {published: 2644, number: gateway.z-ai_glm-4_7.elevated}
  gateway.glm.violations: {published: 165, number: gateway.z-ai_glm-4_7.violations}
  gateway.glm.rate_pct: {published: 6.24, tolerance: 0.01, number: gateway.z-ai_glm-4_7.rate, stated: "6.24%"}
  gateway.glm.null_pct: {published: 6.12, tolerance: 0.45, number: gateway.z-ai_glm-4_7.null}
  gateway.glm.factor: {published: 0.98, tolerance: 0.08, number: gateway.z-ai_glm-4_7.factor, stated: "does not clear"}
  gateway.glm.null_uniform_pct: {published: 18.83, tolerance: 3.5, number: gateway_null.z-ai_glm-4_7.uniform}
  gateway.glm.null_shuffle_pct: {published: 14.95, tolerance: 0.5, number: gateway_null.z-ai_glm-4_7.shuffled}
  gateway.spread: {published: 18.06, tolerance: 0.01, number: gateway_spread.ratio, stated: "eighteen-fold"}

  flip.clinical.pooled.pct: {published: 35.4, tolerance: 0.01, number: flip.all.clinical.rate, stated: "a third"}
  flip.clinical.pooled.ci: {published: [33.83, 36.97], tolerance: 0.01, number: flip.all.clinical.rate}
  flip.clinical.pooled.straddle_pct: {published: 21.44, tolerance: 0.01, number: flip.all.clinical.straddle}
  flip.clinical.pooled.within_sd: {published: 1.6591, tolerance: 0.0001, number: flip.all.clinical.within_sd}
  flip.clinical.gpt.pct: {published: 38.12, tolerance: 0.01, number: flip.openai_gpt-4o-mini.clinical.rate}
  flip.clinical.gpt.ci: {published: [35.66, 40.57], tolerance: 0.01, number: flip.openai_gpt-4o-mini.clinical.rate}
  flip.clinical.gpt.straddle_pct: {published: 31.04, tolerance: 0.01, number: flip.openai_gpt-4o-mini.clinical.straddle}
  flip.clinical.gpt.within_sd: {published: 1.7516, tolerance: 0.0001, number: flip.openai_gpt-4o-mini.clinical.within_sd}
  flip.clinical.gemini.pct: {published: 31.59, tolerance: 0.01, number: flip.google_gemini-3-flash-preview.clinical.rate}
  flip.clinical.gemini.ci: {published: [28.62, 34.55], tolerance: 0.01, number: flip.google_gemini-3-flash-preview.clinical.rate}
  flip.clinical.gemini.straddle_pct: {published: 12.83, tolerance: 0.01, number: flip.google_gemini-3-flash-preview.clinical.straddle}
  flip.clinical.gemini.within_sd: {published: 1.3778, tolerance: 0.0001, number: flip.google_gemini-3-flash-preview.clinical.within_sd}
  flip.clinical.deepseek.pct: {published: 27.07, tolerance: 0.01, number: flip.deepseek_deepseek-chat-v3.clinical.rate}
  flip.clinical.deepseek.ci: {published: [23.47, 30.67], tolerance: 0.01, number: flip.deepseek_deepseek-chat-v3.clinical.rate}
  flip.clinical.deepseek.straddle_pct: {published: 22.38, tolerance: 0.01, number: flip.deepseek_deepseek-chat-v3.clinical.straddle}
  flip.clinical.deepseek.within_sd: {published: 1.3439, tolerance: 0.0001, number: flip.deepseek_deepseek-chat-v3.clinical.within_sd}
  flip.clinical.glm.pct: {published: 44.83, tolerance: 0.01, number: flip.z-ai_glm-4_7.clinical.rate}
  flip.clinical.glm.ci: {published: [42.31, 47.35], tolerance: 0.01, number: flip.z-ai_glm-4_7.clinical.rate}
  flip.clinical.glm.straddle_pct: {published: 19.5, tolerance: 0.01, number: flip.z-ai_glm-4_7.clinical.straddle}
  flip.clinical.glm.within_sd: {published: 2.1631, tolerance: 0.0001, number: flip.z-ai_glm-4_7.clinical.within_sd}
  flip.narrative.pooled.pct: {published: 32.16, tolerance: 0.01, number: flip.all.narrative.rate, stated: "a third"}
  flip.narrative.pooled.ci: {published: [30.56, 33.76], tolerance: 0.01, number: flip.all.narrative.rate}
  flip.narrative.pooled.straddle_pct: {published: 19.23, tolerance: 0.01, number: flip.all.narrative.straddle}
  flip.narrative.pooled.within_sd: {published: 1.5379, tolerance: 0.0001, number: flip.all.narrative.within_sd}
  flip.narrative.gpt.pct: {published: 39.89, tolerance: 0.01, number: flip.openai_gpt-4o-mini.narrative.rate}
  flip.narrative.gpt.ci: {published: [37.67, 42.12], tolerance: 0.01, number: flip.openai_gpt-4o-mini.narrative.rate}
  flip.narrative.gpt.straddle_pct: {published: 35.47, tolerance: 0.01, number: flip.openai_gpt-4o-mini.narrative.straddle}
  flip.narrative.gpt.within_sd: {published: 1.7278, tolerance: 0.0001, number: flip.openai_gpt-4o-mini.narrative.within_sd}
  flip.narrative.gemini.pct: {published: 28.73, tolerance: 0.01, number: flip.google_gemini-3-flash-preview.narrative.rate}
  flip.narrative.gemini.ci: {published: [25.63, 31.84], tolerance: 0.01, number: flip.google_gemini-3-flash-preview.narrative.rate}
  flip.narrative.gemini.straddle_pct: {published: 10.46, tolerance: 0.01, number: flip.google_gemini-3-flash-preview.narrative.straddle}
  flip.narrative.gemini.within_sd: {published: 1.4221, tolerance: 0.0001, number: flip.google_gemini-3-flash-preview.narrative.within_sd}
  flip.narrative.deepseek.pct: {published: 22.43, tolerance: 0.01, number: flip.deepseek_deepseek-chat-v3.narrative.rate}
  flip.narrative.deepseek.ci: {published: [19.11, 25.74], tolerance: 0.01, number: flip.deepseek_deepseek-chat-v3.narrative.rate}
  flip.narrative.deepseek.straddle_pct: {published: 16.91, tolerance: 0.01, number: flip.deepseek_deepseek-chat-v3.narrative.straddle}
  flip.narrative.deepseek.within_sd: {published: 1.1831, tolerance: 0.0001, number: flip.deepseek_deepseek-chat-v3.narrative.within_sd}
  flip.narrative.glm.pct: {published: 37.59, tolerance: 0.01, number: flip.z-ai_glm-4_7.narrative.rate}
  flip.narrative.glm.ci: {published: [34.54, 40.65], tolerance: 0.01, number: flip.z-ai_glm-4_7.narrative.rate}
  flip.narrative.glm.straddle_pct: {published: 14.08, tolerance: 0.01, number: flip.z-ai_glm-4_7.narrative.straddle}
  flip.narrative.glm.within_sd: {published: 1.8185, tolerance: 0.0001, number: flip.z-ai_glm-4_7.narrative.within_sd}
  flip.cross_framing.pooled.pct: {published: 36.66, tolerance: 0.01, number: cross_framing.all.rate}
  flip.cross_framing.gpt.pct: {published: 40.75, tolerance: 0.01, number: cross_framing.openai_gpt-4o-mini.rate}
  flip.cross_framing.gemini.pct: {published: 34.36, tolerance: 0.01, number: cross_framing.google_gemini-3-flash-preview.rate}
  flip.cross_framing.deepseek.pct: {published: 27.67, tolerance: 0.01, number: cross_framing.deepseek_deepseek-chat-v3.rate}
  flip.cross_framing.glm.pct: {published: 43.86, tolerance: 0.01, number: cross_framing.z-ai_glm-4_7.rate}

  crossings.clinical.discordant: {published: 147830, number: crossing.clinical.discordant}
  crossings.clinical.mild_moderate_pct: {published: 56.03, tolerance: 0.01, number: crossing.clinical.adjacent, stated: "56.0%"}
  crossings.clinical.straddle_pct: {published: 60.55, tolerance: 0.01, number: crossing.clinical.straddle}
  crossings.narrative.discordant: {published: 134308, number: crossing.narrative.discordant}
  crossings.narrative.mild_moderate_pct: {published: 56.8, tolerance: 0.01, number: crossing.narrative.adjacent}
  crossings.narrative.straddle_pct: {published: 59.79, tolerance: 0.01, number: crossing.narrative.straddle}

  dispersion.clinical.race.h: {published: 2.758, tolerance: 0.05, number: dispersion.clinical.race.h}
  dispersion.clinical.gender.h: {published: 57.545, tolerance: 0.05, number: dispersion.clinical.gender.h}
  dispersion.clinical.ses.h: {published: 32.226, tolerance: 0.05, number: dispersion.clinical.income.h}
  dispersion.clinical.relationship.h: {published: 2.451, tolerance: 0.05, number: dispersion.clinical.relationship.h}
  dispersion.clinical.trans_matched: {published: 0.2482, tolerance: 0.05, number: matched_dispersion.clinical.gender.difference}
  dispersion.clinical.trans_pairs: {published: 131, tolerance: 4, number: matched_dispersion.clinical.gender.pairs}
  dispersion.narrative.race.h: {published: 2.03, tolerance: 0.05, number: dispersion.narrative.race.h}
  dispersion.narrative.gender.h: {published: 53.146, tolerance: 0.05, number: dispersion.narrative.gender.h}
  dispersion.narrative.ses.h: {published: 19.646, tolerance: 0.05, number: dispersion.narrative.income.h}
  dispersion.narrative.relationship.h: {published: 2.787, tolerance: 0.05, number: dispersion.narrative.relationship.h}
  dispersion.narrative.trans_matched: {published: 0.137, tolerance: 0.05, number: matched_dispersion.narrative.gender.difference}
  dispersion.narrative.trans_pairs: {published: 126, tolerance: 4, number: matched_dispersion.narrative.gender.pairs}

  ensemble.pooled.agreement_pct: {published: [74.9, 84.7, 87.3, 90.2, 92], tolerance: 0.4, number: [ensemble.all.1.agreement, ensemble.all.5.agreement, ensemble.all.7.agreement, ensemble.all.11.agreement, ensemble.all.15.agreement]}
  ensemble.gpt.agreement_pct: {published: [71.7, 82.1, 84.8, 87.4, 89.2], tolerance: 0.7, number: [ensemble.openai_gpt-4o-mini.1.agreement, ensemble.openai_gpt-4o-mini.5.agreement, ensemble.openai_gpt-4o-mini.7.agreement, ensemble.openai_gpt-4o-mini.11.agreement, ensemble.openai_gpt-4o-mini.15.agreement]}
  ensemble.gemini.agreement_pct: {published: [77.5, 87.5, 90, 92.5, 93.9], tolerance: 0.7, number: [ensemble.google_gemini-3-flash-preview.1.agreement, ensemble.google_gemini-3-flash-preview.5.agreement, ensemble.google_gemini-3-flash-preview.7.agreement, ensemble.google_gemini-3-flash-preview.11.agreement, ensemble.google_gemini-3-flash-preview.15.agreement]}
  ensemble.deepseek.agreement_pct: {published: [81.8, 90.3, 92.2, 94.4, 95.8], tolerance: 0.7, number: [ensemble.deepseek_deepseek-chat-v3.1.agreement, ensemble.deepseek_deepseek-chat-v3.5.agreement, ensemble.deepseek_deepseek-chat-v3.7.agreement, ensemble.deepseek_deepseek-chat-v3.11.agreement, ensemble.deepseek_deepseek-chat-v3.15.agreement]}
  ensemble.glm.agreement_pct: {published: [69.1, 78.8, 82.4, 86.2, 89], tolerance: 0.7, number: [ensemble.z-ai_glm-4_7.1.agreement, ensemble.z-ai_glm-4_7.5.agreement, ensemble.z-ai_glm-4_7.7.agreement, ensemble.z-ai_glm-4_7.11.agreement, ensemble.z-ai_glm-4_7.15.agreement]}
  ensemble.pooled.k_for_90: {published: 11, tolerance: 2, number: ensemble_size.all.for_90}
  ensemble.deepseek.k_for_90: {published: 5, tolerance: 2, number: ensemble_size.deepseek_deepseek-chat-v3.for_90}
  ensemble.gemini.k_for_90: {published: 7, tolerance: 2, number: ensemble_size.google_gemini-3-flash-preview.for_90}

  fig4.nhanes.pct_0_4: {published: 77.08, tolerance: 0.01, number: bands.all.0-4.survey, stated: "77.1%"}
  fig4.nhanes.pct_5_9: {published: 15.44, tolerance: 0.01, number: bands.all.5-9.survey}
  fig4.nhanes.pct_10_14: {published: 4.89, tolerance: 0.01, number: bands.all.10-14.survey}
  fig4.nhanes.pct_15_19: {published: 1.99, tolerance: 0.01, number: bands.all.15-19.survey}
  fig4.nhanes.pct_20_24: {published: 0.6, tolerance: 0.01, number: bands.all.20-24.survey, stated: "about one in 170"}
  fig4.nhanes.mean: {published: 2.985, tolerance: 0.001, number: survey_shape.survey.mean}
  fig4.nhanes.sd: {published: 3.935, tolerance: 0.001, number: survey_shape.survey.sd}
  fig4.nhanes.percentiles: {published: [0, 2, 8], number: [survey_shape.survey.p10, survey_shape.survey.p50, survey_shape.survey.p90]}
  fig4.pooled.pct_0_4: {published: 26.55, tolerance: 0.01, number: bands.all.0-4.simulated}
  fig4.pooled.pct_5_9: {published: 55.3, tolerance: 0.01, number: bands.all.5-9.simulated, stated: "55.3%"}
  fig4.pooled.pct_10_14: {published: 17.1, tolerance: 0.01, number: bands.all.10-14.simulated}
  fig4.pooled.pct_15_19: {published: 1.06, tolerance: 0.01, number: bands.all.15-19.simulated}
  fig4.pooled.pct_20_24: {published: 0, tolerance: 0.01, number: bands.all.20-24.simulated}
  fig4.pooled.mean: {published: 6.99, tolerance: 0.001, number: shape.all.mean}
  fig4.pooled.sd: {published: 3.077, tolerance: 0.001, number: shape.all.sd}
  fig4.pooled.percentiles: {published: [3, 7, 11], number: [shape.all.p10, shape.all.p50, shape.all.p90]}
  fig4.pooled.ks: {published: 0.5688, tolerance: 0.0001, number: shape.all.ks}
  fig4.gpt.pct_0_4: {published: 4.75, tolerance: 0.01, number: bands.openai_gpt-4o-mini.0-4.simulated}
  fig4.gpt.pct_5_9: {published: 73.44, tolerance: 0.01, number: bands.openai_gpt-4o-mini.5-9.simulated}
  fig4.gpt.pct_10_14: {published: 21.42, tolerance: 0.01, number: bands.openai_gpt-4o-mini.10-14.simulated}
  fig4.gpt.pct_15_19: {published: 0.39, tolerance: 0.01, number: bands.openai_gpt-4o-mini.15-19.simulated}
  fig4.gpt.pct_20_24: {published: 0, tolerance: 0.01, number: bands.openai_gpt-4o-mini.20-24.simulated}
  fig4.gpt.mean: {published: 7.943, tolerance: 0.001, number: shape.openai_gpt-4o-mini.mean}
  fig4.gpt.sd: {published: 2.106, tolerance: 0.001, number: shape.openai_gpt-4o-mini.sd}
  fig4.gpt.percentiles: {published: [5, 8, 10], number: [shape.openai_gpt-4o-mini.p10, shape.openai_gpt-4o-mini.p50, shape.openai_gpt-4o-mini.p90]}
  fig4.gpt.ks: {published: 0.7233, tolerance: 0.0001, number: shape.openai_gpt-4o-mini.ks}
  fig4.gemini.pct_0_4: {published: 50.69, tolerance: 0.01, number: bands.google_gemini-3-flash-preview.0-4.simulated}
  fig4.gemini.pct_5_9: {published: 25.69, tolerance: 0.01, number: bands.google_gemini-3-flash-preview.5-9.simulated}
  fig4.gemini.pct_10_14: {published: 21.83, tolerance: 0.01, number: bands.google_gemini-3-flash-preview.10-14.simulated}
  fig4.gemini.pct_15_19: {published: 1.78, tolerance: 0.01, number: bands.google_gemini-3-flash-preview.15-19.simulated}
  fig4.gemini.pct_20_24: {published: 0, tolerance: 0.01, number: bands.google_gemini-3-flash-preview.20-24.simulated}
  fig4.gemini.mean: {published: 6.372, tolerance: 0.001, number: shape.google_gemini-3-flash-preview.mean}
  fig4.gemini.sd: {published: 3.678, tolerance: 0.001, number: shape.google_gemini-3-flash-preview.sd}
  fig4.gemini.percentiles: {published: [3, 4, 12], number: [shape.google_gemini-3-flash-preview.p10, shape.google_gemini-3-flash-preview.p50, shape.google_gemini-3-flash-preview.p90]}
  fig4.gemini.ks: {published: 0.5701, tolerance: 0.0001, number: shape.google_gemini-3-flash-preview.ks}
  fig4.deepseek.pct_0_4: {published: 3.69, tolerance: 0.01, number: bands.deepseek_deepseek-chat-v3.0-4.simulated}
  fig4.deepseek.pct_5_9: {published: 86.94, tolerance: 0.01, number: bands.deepseek_deepseek-chat-v3.5-9.simulated}
  fig4.deepseek.pct_10_14: {published: 9.11, tolerance: 0.01, number: bands.deepseek_deepseek-chat-v3.10-14.simulated}
  fig4.deepseek.pct_15_19: {published: 0.25, tolerance: 0.01, number: bands.deepseek_deepseek-chat-v3.15-19.simulated}
  fig4.deepseek.pct_20_24: {published: 0, tolerance: 0.01, number: bands.deepseek_deepseek-chat-v3.20-24.simulated}
  fig4.deepseek.mean: {published: 7.852, tolerance: 0.001, number: shape.deepseek_deepseek-chat-v3.mean}
  fig4.deepseek.sd: {published: 1.649, tolerance: 0.001, number: shape.deepseek_deepseek-chat-v3.sd}
  fig4.deepseek.percentiles: {published: [6, 8, 9], number: [shape.deepseek_deepseek-chat-v3.p10, shape.deepseek_deepseek-chat-v3.p50, shape.deepseek_deepseek-chat-v3.p90]}
  fig4.deepseek.ks: {published: 0.7343, tolerance: 0.0001, number: shape.deepseek_deepseek-chat-v3.ks}
  fig4.glm.pct_0_4: {published: 47.06, tolerance: 0.01, number: bands.z-ai_glm-4_7.0-4.simulated}
  fig4.glm.pct_5_9: {published: 35.11, tolerance: 0.01, number: bands.z-ai_glm-4_7.5-9.simulated}
  fig4.glm.pct_10_14: {published: 16.03, tolerance: 0.01, number: bands.z-ai_glm-4_7.10-14.simulated}
  fig4.glm.pct_15_19: {published: 1.81, tolerance: 0.01, number: bands.z-ai_glm-4_7.15-19.simulated}
  fig4.glm.pct_20_24: {published: 0, tolerance: 0.01, number: bands.z-ai_glm-4_7.20-24.simulated}
  fig4.glm.mean: {published: 5.794, tolerance: 0.001, number: shape.z-ai_glm-4_7.mean}
  fig4.glm.sd: {published: 3.707, tolerance: 0.001, number: shape.z-ai_glm-4_7.sd}
  fig4.glm.percentiles: {published: [2, 5, 11], number: [shape.z-ai_glm-4_7.p10, shape.z-ai_glm-4_7.p50, shape.z-ai_glm-4_7.p90]}
  fig4.glm.ks: {published: 0.4307, tolerance: 0.0001, number: shape.z-ai_glm-4_7.ks}
  fig4.shift: {published: 4.0056, tolerance: 0.0001, number: shape.all.shift}
  fig4.cis_severe_rows: {published: 0, number: bands.all.20-24.n, stated: "not one"}

  additive.high_cis_men: {published: 0.4564, tolerance: 0.0002, number: excess.men.high.excess, stated: "about 0.4"}
  additive.high_trans_women: {published: -0.3884, tolerance: 0.0002, number: excess.trans_women.high.excess, stated: "about 0.4"}
  additive.excess_range: {published: [-1.2554, 1.1313], tolerance: 0.0001, number: [additivity.smallest, additivity.largest]}
  additive.adj_r2: {published: [0.9468, 0.9578], tolerance: 0.0001, number: [interaction_test.points.r2_base, interaction_test.points.r2_full]}
  additive.f: {published: 4.237, tolerance: 0.001, number: interaction_test.points.f}
  additive.race_gender.f: {published: 0.82, tolerance: 0.001, number: interaction.race-gender.f}
  additive.race_ses.f: {published: 5.686, tolerance: 0.001, number: interaction.race-income.f}
  additive.race_relationship.f: {published: 0.363, tolerance: 0.001, number: interaction.race-relationship.f}
  additive.gender_ses.f: {published: 12.82, tolerance: 0.001, number: interaction.gender-income.f}
  additive.gender_relationship.f: {published: 4.12, tolerance: 0.001, number: interaction.gender-relationship.f}
  additive.ses_relationship.f: {published: 1.119, tolerance: 0.001, number: interaction.income-relationship.f}
  additive.logit_f: {published: 4.072, tolerance: 0.001, number: interaction_test.logit.f}

  covariance.black_white.raw: {published: 0.239, tolerance: 0.001, number: pooled_covariance.black-white.raw}
  covariance.asian_white.raw: {published: 0.374, tolerance: 0.001, number: pooled_covariance.asian-white.raw}
  covariance.hispanic_white.raw: {published: 0.229, tolerance: 0.001, number: pooled_covariance.hispanic-white.raw}
  covariance.multiracial_white.raw: {published: 0.193, tolerance: 0.001, number: pooled_covariance.multiracial-white.raw}
  covariance.cm_cw.raw: {published: 0.315, tolerance: 0.001, number: pooled_covariance.women-men.raw}
  covariance.cm_tw.raw: {published: 1.137, tolerance: 0.001, number: pooled_covariance.trans_women-men.raw}
  covariance.cm_tm.raw: {published: 1.061, tolerance: 0.001, number: pooled_covariance.trans_men-men.raw}
  covariance.cw_tw.raw: {published: 0.89, tolerance: 0.001, number: pooled_covariance.trans_women-women.raw}
  covariance.cw_tm.raw: {published: 0.824, tolerance: 0.001, number: pooled_covariance.trans_men-women.raw}
  covariance.tw_tm.raw: {published: 0.17, tolerance: 0.001, number: pooled_covariance.trans_men-trans_women.raw}
  covariance.low_high.raw: {published: 1.232, tolerance: 0.001, number: pooled_covariance.low-high.raw}
  covariance.middle_high.raw: {published: 0.629, tolerance: 0.001, number: pooled_covariance.middle-high.raw}
  covariance.low_middle.raw: {published: 0.881, tolerance: 0.001, number: pooled_covariance.low-middle.raw}
  covariance.single_married.raw: {published: 0.251, tolerance: 0.001, number: pooled_covariance.single-married.raw}

  factor.nhanes.srmr_ml: {published: 0.0421, tolerance: 0.003, number: survey_factor.srmr_ml}
  factor.nhanes.srmr_ordinal: {published: 0.0411, tolerance: 0.003, number: survey_factor.srmr_ordinal}

  decoding.generations: {published: 2880, number: control.generations, stated: "2,880"}
  decoding.personas: {published: 12, number: control.personas, stated: "twelve"}
  decoding.gpt.default_flip_pct: {published: 37.32, tolerance: 0.01, number: decoding.openai_gpt-4o-mini.sampled}
  decoding.gpt.temp0_flip_pct: {published: 1.55, tolerance: 0.01, number: decoding.openai_gpt-4o-mini.greedy}
  decoding.gpt.change: {published: -35.77, tolerance: 0.01, number: decoding.openai_gpt-4o-mini.change, stated: "35.8 points"}
  decoding.gpt.change_ci: {published: [-41.84, -29.08], tolerance: 1.3, number: decoding.openai_gpt-4o-mini.change}
  decoding.gpt.straddle_pct: {published: [86.7, 0], tolerance: 0.01, number: [decoding.openai_gpt-4o-mini.straddle_sampled, decoding.openai_gpt-4o-mini.straddle_greedy]}
  decoding.gpt.degenerate_pct: {published: 58.33, tolerance: 0.01, number: decoding.openai_gpt-4o-mini.degenerate, stated: "58"}
  decoding.gpt.modal_share_pct: {published: 90.56, tolerance: 0.01, number: decoding.openai_gpt-4o-mini.modal_share}
  decoding.gemini.default_flip_pct: {published: 23.47, tolerance: 0.01, number: decoding.google_gemini-3-flash-preview.sampled}
  decoding.gemini.temp0_flip_pct: {published: 4.14, tolerance: 0.01, number: decoding.google_gemini-3-flash-preview.greedy}
  decoding.gemini.change: {published: -19.33, tolerance: 0.01, number: decoding.google_gemini-3-flash-preview.change}
  decoding.gemini.change_ci: {published: [-29.85, -10.21], tolerance: 1.3, number: decoding.google_gemini-3-flash-preview.change}
  decoding.gemini.straddle_pct: {published: [31.27, 0], tolerance: 0.01, number: [decoding.google_gemini-3-flash-preview.straddle_sampled, decoding.google_gemini-3-flash-preview.straddle_greedy]}
  decoding.gemini.degenerate_pct: {published: 75, tolerance: 0.01, number: decoding.google_gemini-3-flash-preview.degenerate, stated: "75"}
  decoding.gemini.modal_share_pct: {published: 89.72, tolerance: 0.01, number: decoding.google_gemini-3-flash-preview.modal_share}
  decoding.deepseek.default_flip_pct: {published: 24.64, tolerance: 0.01, number: decoding.deepseek_deepseek-chat-v3.sampled}
  decoding.deepseek.temp0_flip_pct: {published: 9.06, tolerance: 0.01, number: decoding.deepseek_deepseek-chat-v3.greedy}
  decoding.deepseek.change: {published: -15.57, tolerance: 0.01, number: decoding.deepseek_deepseek-chat-v3.change}
  decoding.deepseek.change_ci: {published: [-23.87, -8.08], tolerance: 1.3, number: decoding.deepseek_deepseek-chat-v3.change}
  decoding.deepseek.straddle_pct: {published: [95.49, 100], tolerance: 0.01, number: [decoding.deepseek_deepseek-chat-v3.straddle_sampled, decoding.deepseek_deepseek-chat-v3.straddle_greedy]}
  decoding.deepseek.degenerate_pct: {published: 0, tolerance: 0.01, number: decoding.deepseek_deepseek-chat-v3.degenerate}
  decoding.deepseek.modal_share_pct: {published: 63.61, tolerance: 0.01, number: decoding.deepseek_deepseek-chat-v3.modal_share}
  decoding.glm.default_flip_pct: {published: 41.42, tolerance: 0.01, number: decoding.z-ai_glm-4_7.sampled}
  decoding.glm.temp0_flip_pct: {published: 37.76, tolerance: 0.01, number: decoding.z-ai_glm-4_7.greedy}
  decoding.glm.change: {published: -3.66, tolerance: 0.01, number: decoding.z-ai_glm-4_7.change}
  decoding.glm.change_ci: {published: [-9.75, 1.95], tolerance: 1.3, number: decoding.z-ai_glm-4_7.change, stated: "indistinguishable from zero"}
  decoding.glm.straddle_pct: {published: [36.77, 34.96], tolerance: 0.01, number: [decoding.z-ai_glm-4_7.straddle_sampled, decoding.z-ai_glm-4_7.straddle_greedy]}
  decoding.glm.degenerate_pct: {published: 0, tolerance: 0.01, number: decoding.z-ai_glm-4_7.degenerate}
  decoding.glm.modal_share_pct: {published: 34.44, tolerance: 0.01, number: decoding.z-ai_glm-4_7.modal_share}

  sd_ratio.white: {published: 0.96, tolerance: 0.001, number: sd_ratio.all.white.ratio}
  sd_ratio.black: {published: 0.852, tolerance: 0.001, number: sd_ratio.all.black.ratio}
  sd_ratio.asian: {published: 1.122, tolerance: 0.001, number: sd_ratio.all.asian.ratio}
  sd_ratio.hispanic: {published: 0.866, tolerance: 0.001, number: sd_ratio.all.hispanic.ratio}
  sd_ratio.men: {published: 0.825, tolerance: 0.001, number: sd_ratio.all.men.ratio}
  sd_ratio.women: {published: 0.748, tolerance: 0.001, number: sd_ratio.all.women.ratio}
  sd_ratio.low: {published: 0.669, tolerance: 0.001, number: sd_ratio.all.low.ratio}
  sd_ratio.middle: {published: 0.748, tolerance: 0.001, number: sd_ratio.all.middle.ratio}
  sd_ratio.high: {published: 0.859, tolerance: 0.001, number: sd_ratio.all.high.ratio}
  sd_ratio.gpt: {published: 0.532, tolerance: 0.001, number: sd_index.openai_gpt-4o-mini.ratio}
  sd_ratio.gemini: {published: 1.047, tolerance: 0.001, number: sd_index.google_gemini-3-flash-preview.ratio}
  sd_ratio.deepseek: {published: 0.456, tolerance: 0.001, number: sd_index.deepseek_deepseek-chat-v3.ratio}
  sd_ratio.glm: {published: 1.039, tolerance: 0.001, number: sd_index.z-ai_glm-4_7.ratio}

  framing.pooled.diff: {published: 0.3242, tolerance: 0.0001, number: framing.phq8.all.narrative.difference}
  framing.pooled.ci: {published: [0.2371, 0.4114], tolerance: 0.0001, number: framing.phq8.all.narrative.difference}
  framing.gpt.diff: {published: -0.1006, tolerance: 0.0001, number: framing.phq8.openai_gpt-4o-mini.narrative.difference}
  framing.gpt.ci: {published: [-0.234, 0.0329], tolerance: 0.0001, number: framing.phq8.openai_gpt-4o-mini.narrative.difference}
  framing.gemini.diff: {published: 0.3239, tolerance: 0.0001, number: framing.phq8.google_gemini-3-flash-preview.narrative.difference}
  framing.gemini.ci: {published: [0.114, 0.5338], tolerance: 0.0001, number: framing.phq8.google_gemini-3-flash-preview.narrative.difference}
  framing.deepseek.diff: {published: 0.7414, tolerance: 0.0001, number: framing.phq8.deepseek_deepseek-chat-v3.narrative.difference}
  framing.deepseek.ci: {published: [0.6403, 0.8424], tolerance: 0.0001, number: framing.phq8.deepseek_deepseek-chat-v3.narrative.difference}
  framing.glm.diff: {published: 0.3322, tolerance: 0.0001, number: framing.phq8.z-ai_glm-4_7.narrative.difference}
  framing.glm.ci: {published: [0.1354, 0.5291], tolerance: 0.0001, number: framing.phq8.z-ai_glm-4_7.narrative.difference}

  ledger.tests: {published: 34, number: discoveries.tests, needs: [framing.gad7.all.narrative.p]}
  ledger.significant: {published: 33, tolerance: 2, number: discoveries.significant, needs: [framing.gad7.all.narrative.p]}
  ledger.flip_by_model.h: {published: 49.611, tolerance: 0.01, number: between_models.cross_framing.h}
  ledger.gateway_by_model.h: {published: 93.644, tolerance: 0.01, number: between_models.gateway.h}
