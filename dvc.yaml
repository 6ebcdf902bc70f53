# params.yaml is generated: cohort-audit settings > params.yaml
stages:
  # Only this stage needs raw data. It depends on the pins and not on data/, so that a clone with
  # no raw files can skip it; the downloader holds every file to its pin.
  reduce:
    foreach:
      default: {survey: nhanes-2005-2018, instrument: phq8}
      phq9: {survey: nhanes-2005-2018, instrument: phq9}
      phq2: {survey: nhanes-2005-2018, instrument: phq2}
      prepandemic: {survey: nhanes-2017-2020, instrument: phq8}
      latest: {survey: nhanes-2021-2023, instrument: phq8}
    do:
      cmd: cohort-audit anchors reference=${item.survey} instrument=${item.instrument} --write receipts/reference
      deps:
        - conf/survey/nhanes.yaml
        - conf/reference/${item.survey}.yaml
        - conf/instrument/${item.instrument}.yaml
        - src/cohort_audit/arrays.py
        - src/cohort_audit/study/scoring.py
        - src/cohort_audit/study/survey.py
        - src/cohort_audit/survey
      outs:
        - receipts/reference/${item.survey}-${item.instrument}.json.gz: {cache: false, persist: true}

  # Generations are a dependency and never an output, since DVC deletes outputs.
  audit:
    cmd: cohort-audit reproduce --config params.yaml --out results/open-models
    deps:
      - receipts/generations/open-models
      - receipts/reference/${reference.name}-${instrument.name}.json.gz
      - src/cohort_audit
    params: [name, title, caveats, seed, instrument, companion, axis, reference, comparison, method,
             claims, formats, store, cohorts, framing, decoding, model, draws, temperature, top_p]
    outs:
      - results/open-models: {cache: false, persist: true}

  record:
    cmd: cd results/open-models && cp metrics.json numbers.csv receipt.json figures/figure4_distribution.png ../../receipts/open-models
    deps:
      - results/open-models
    outs:
      - receipts/open-models/numbers.csv: {cache: false, persist: true}
      - receipts/open-models/receipt.json: {cache: false, persist: true}
      - receipts/open-models/figure4_distribution.png: {cache: false, persist: true}
    metrics:
      - receipts/open-models/metrics.json: {cache: false, persist: true}
