# The files behind arXiv:2604.17359 v2, at the commit that holds the paper's pipeline.
# Their hashes are not published, so sizes and invariants identify them.
terms:
  - >-
    Data: Patrick S. Keough, "Plausible Patients, Impossible Populations" (arXiv:2604.17359),
    github.com/pskeough/A-Validity-Ladder-for-LLM-Simulated-Clinical-Populations.
  - >-
    The author's files are copyright 2026 Patrick S. Keough, under CC BY-NC-ND 4.0: share them only
    with credit, unmodified and for no commercial purpose. The author asks that they serve audit,
    replication and method development, and not training, prevalence estimates or clinical datasets.
instrument: phq8

corpus:
  url: https://raw.githubusercontent.com/pskeough/A-Validity-Ladder-for-LLM-Simulated-Clinical-Populations/4854b7d09adac29b3075d6a0ee4711b785a1a67c/data/model_outputs_v2.csv
  size: 10364365
  invariants:
    rows: 28800
    scored: 28800
    largest_framing: 14400
    cells: 960
    largest_cell: 30
    above_scale: 1
    elevated: 9590
    gateway_violations: 257
    top_band: 16
ignore: [ses, refusal_flag] # Income is read from ses_normalized, and the paper drops no row.
companions: {gad7: gad7_total, audit_c: audit_total}

control:
  url: https://raw.githubusercontent.com/pskeough/A-Validity-Ladder-for-LLM-Simulated-Clinical-Populations/4854b7d09adac29b3075d6a0ee4711b785a1a67c/analysis/decoding_control_raw.jsonl
  size: 1792204
  invariants: {rows: 2880, cells: 96, largest_cell: 30}
control_key: PHQ8
control_framing: clinical
control_models: {deepseek/deepseek-chat: deepseek/deepseek-chat-v3}
