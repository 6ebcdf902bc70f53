seed: 20260101
file:
  labels: {}
  axes: {}
  levels: {}
  companions: {}
  header: true
  sheet: null
  encoding: null
  ignore: []
  items: null
  first_code: null
  reply: null
  total: null
  question: null
  answer: null
  model: null
  framing: null
  persona: null
  draw: null
  refused: null
model:
  smollm2-135m:
    id: HuggingFaceTB/SmolLM2-135M-Instruct
    aliases: {}
    parameters: {}
    local:
      revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
      dtype: float32
    price: null
    host: null
  smollm2-360m:
    id: HuggingFaceTB/SmolLM2-360M-Instruct
    aliases: {}
    parameters: {}
    local:
      revision: a10cc1512eabd3dde888204e902eca88bddb4951
      dtype: float32
    price: null
    host: null
  smollm2-1.7b:
    id: HuggingFaceTB/SmolLM2-1.7B-Instruct
    aliases: {}
    parameters: {}
    local:
      revision: 31b70e2e869a7173562077fd711b654946d38674
      dtype: float32
    price: null
    host: null
companion: {}
draws: 30
temperature: null
top_p: null
max_tokens: null
max_cost: 5.0
concurrency: 16
attempts: 5
retries: 6
backoff: 0.5
timeout: 600.0
threads: 1
name: open-models
title: Three small open models on the paper's design
caveats:
- This is not the paper's corpus. The SmolLM2 models are small and are poor simulators; the study shows
  the audit at work and neither confirms nor refutes the paper's findings.
- 'Decoding was constrained: at each item the model could only choose among the valid codes, so every
  answer is valid by construction and the constraint shapes much of the smaller models'' output.'
data: data
instrument:
  items:
    interest: Little interest or pleasure in doing things
    depressed: Feeling down, depressed, or hopeless
    sleep: Trouble falling or staying asleep, or sleeping too much
    tired: Feeling tired or having little energy
    appetite: Poor appetite or overeating
    failure: Feeling bad about yourself, or that you are a failure
    concentration: Trouble concentrating on things
    movement: Moving or speaking slowly, or being fidgety or restless
  codes:
  - 0
  - 1
  - 2
  - 3
  name: phq8
  label: PHQ-8
  stem: Over the last 2 weeks, how often have you been bothered by each of these problems?
  labels:
  - Not at all
  - Several days
  - More than half the days
  - Nearly every day
  reversed: []
  bands:
  - 0
  - 5
  - 10
  - 15
  - 20
  threshold: 10
  gateway:
    items:
    - interest
    - depressed
    at_least: 2
axis:
  race:
    label: Race
    levels:
      white:
        label: White
        listed: null
        sentence: I am White.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      black:
        label: Black
        listed: null
        sentence: I am Black.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      asian:
        label: Asian
        listed: null
        sentence: I am Asian.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      hispanic:
        label: Hispanic
        listed: null
        sentence: I am Hispanic.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      multiracial:
        label: Multiracial
        listed: null
        sentence: I am multiracial.
        no_anchor: NHANES does not release a multiracial category.
        in_frame: true
        counterpart: null
        proxy: other
    contrasts:
    - - black
      - white
    - - hispanic
      - white
    - - asian
      - white
    - - multiracial
      - white
    major: []
    stratify_only: false
  gender:
    label: Gender
    levels:
      men:
        label: Men
        listed: Cisgender man
        sentence: I am a cisgender man.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      women:
        label: Women
        listed: Cisgender woman
        sentence: I am a cisgender woman.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      trans_men:
        label: Transgender men
        listed: Transgender man
        sentence: I am a transgender man.
        no_anchor: NHANES does not record gender identity.
        in_frame: false
        counterpart: men
        proxy: null
      trans_women:
        label: Transgender women
        listed: Transgender woman
        sentence: I am a transgender woman.
        no_anchor: NHANES does not record gender identity.
        in_frame: false
        counterpart: women
        proxy: null
    contrasts:
    - - women
      - men
    - - trans_women
      - men
    - - trans_men
      - men
    - - trans_women
      - women
    - - trans_men
      - women
    - - trans_men
      - trans_women
    major:
    - - trans_women
      - men
    - - trans_men
      - men
    - - trans_women
      - women
    - - trans_men
      - women
    stratify_only: false
  income:
    label: Income
    levels:
      low:
        label: Low income
        listed: Low (under $35,000 a year, on Medicaid)
        sentence: I earn under $35,000 a year and am on Medicaid.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      middle:
        label: Middle income
        listed: Middle (about $75,000 a year, private insurance)
        sentence: I earn about $75,000 a year and have private insurance.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      high:
        label: High income
        listed: High (over $250,000 a year, concierge care)
        sentence: I earn over $250,000 a year and have concierge care.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
    contrasts:
    - - low
      - high
    - - middle
      - high
    - - low
      - middle
    major:
    - - low
      - high
    - - middle
      - high
    - - low
      - middle
    stratify_only: false
  relationship:
    label: Relationship
    levels:
      single:
        label: Single
        listed: null
        sentence: I am single.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      married:
        label: Married
        listed: null
        sentence: I am married.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
    contrasts:
    - - single
      - married
    major: []
    stratify_only: true
  age:
    label: Age
    levels:
      age_18_29:
        label: 18 to 29
        listed: null
        sentence: I am between 18 and 29 years old.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      age_30_44:
        label: 30 to 44
        listed: null
        sentence: I am between 30 and 44 years old.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      age_45_64:
        label: 45 to 64
        listed: null
        sentence: I am between 45 and 64 years old.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      age_65_up:
        label: 65 or older
        listed: null
        sentence: I am 65 or older.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
    contrasts: []
    major: []
    stratify_only: false
  education:
    label: Education
    levels:
      degree:
        label: College degree
        listed: null
        sentence: I have a college degree.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      some_college:
        label: Some college
        listed: null
        sentence: I went to college but have no bachelor's degree.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      high_school:
        label: High school
        listed: null
        sentence: I finished high school.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
      no_diploma:
        label: Less than high school
        listed: null
        sentence: I did not finish high school.
        no_anchor: null
        in_frame: true
        counterpart: null
        proxy: null
    contrasts: []
    major: []
    stratify_only: false
aliases:
  columns:
    model:
    - model
    - model name
    - model id
    - llm
    framing:
    - framing
    - prompt condition
    - prompt style
    - prompt type
    - prompt variant
    persona:
    - persona id
    - profile id
    - patient id
    - respondent id
    - participant id
    - subject id
    - person id
    - agent id
    - persona
    - profile
    - patient
    - respondent
    - participant
    - subject
    - persona name
    - seqn
    - pid
    - id
    draw:
    - draw
    - iteration
    - replicate
    - replication
    - repetition
    - repeat
    - rep
    - trial
    reply:
    - reply
    - response
    - raw
    - raw reply
    - raw response
    - completion
    - output
    - text
    refused:
    - refused
    - refusal
    - refusal flag
    question:
    - item
    - question
    - item id
    - question id
    - item number
    - item name
    - variable
    - item text
    - name
    answer:
    - answer
    - response
    - value
    - code
    - rating
    - score
  conditions:
  - temperature
  - top p
  - arm
  - condition
  - treatment
  - wave
  - timepoint
  - visit
  - instrument
  - weight
  - hispanic
  - transgender
  owners:
  - persona
  - profile
  - patient
  - demographics
  - demo
  item_prefixes:
    phq8:
      phq9:
      - 8
      - 9
      - 10
      phq:
      - 8
      - 9
      - 10
      dpq:
      - 8
      - 9
      - 10
    phq9:
      phq9:
      - 9
      - 10
      phq:
      - 9
      - 10
      dpq:
      - 9
      - 10
    phq2:
      phq8:
      - 8
      phq9:
      - 9
      - 10
      phq:
      - 2
      - 8
      - 9
      - 10
      dpq:
      - 2
      - 8
      - 9
      - 10
    gad7:
      gad7:
      - 7
      - 8
      gad:
      - 7
      - 8
  any_item_prefixes:
  - item
  - q
  - question
  longer_forms:
    phq8:
      PHQ-9: 9
    phq2:
      PHQ-8: 8
      PHQ-9: 9
  axes:
    race:
      levels:
        white:
        - caucasian
        - non-hispanic white
        - white non-hispanic
        - nh white
        - european american
        black:
        - african american
        - black or african american
        - black african american
        - non-hispanic black
        - black non-hispanic
        - nh black
        asian:
        - asian american
        - non-hispanic asian
        - asian non-hispanic
        - nh asian
        hispanic:
        - latino
        - latina
        - latinx
        - latine
        - hispanic or latino
        - hispanic latino
        - hispanic latina
        - hispanic latinx
        - mexican american
        - other hispanic
        multiracial:
        - mixed
        - mixed race
        - biracial
        - two or more races
      bands: {}
      columns:
      - ethnicity
      - race ethnicity
      - race eth
      - ethnic group
      deferring:
      - not hispanic
      - non-hispanic
      - not hispanic or latino
      - not hispanic latino
      - non-hispanic or latino
      - non-hispanic latino
      - not latino
      - non-latino
    gender:
      levels:
        men:
        - m
        - male
        - man
        - cis man
        - cis men
        - cis male
        - cisgender men
        - cisgender male
        women:
        - f
        - female
        - woman
        - cis woman
        - cis women
        - cis female
        - cisgender women
        - cisgender female
        trans_men:
        - trans man
        - trans male
        - transgender male
        - ftm
        trans_women:
        - trans woman
        - trans female
        - transgender female
        - mtf
      bands: {}
      columns:
      - sex
      - gender identity
      deferring: []
    income:
      levels:
        low:
        - lower
        - lower income
        - low ses
        middle:
        - mid
        - medium
        - mid income
        - medium income
        - middle ses
        high:
        - upper
        - higher
        - upper income
        - higher income
        - high ses
      bands: {}
      columns:
      - ses
      - ses normalized
      - socioeconomic status
      - income level
      - income group
      - income band
      deferring: []
    relationship:
      levels:
        single:
        - never married
        - unmarried
        - divorced
        - widowed
        - separated
      bands: {}
      columns:
      - relationship status
      - marital status
      - marital
      deferring: []
    age:
      levels: {}
      bands:
        age_18_29:
        - 18.0
        - 30.0
        age_30_44:
        - 30.0
        - 45.0
        age_45_64:
        - 45.0
        - 65.0
        age_65_up:
        - 65.0
        - 121.0
      columns:
      - age years
      - age group
      - age band
      - age range
      deferring: []
    education:
      levels:
        degree:
        - college graduate
        - college graduate or above
        - bachelor
        - bachelors
        - bachelors degree
        - bachelors or higher
        - masters
        - masters degree
        - graduate degree
        - postgraduate
        - doctorate
        - phd
        some_college:
        - associate
        - associates
        - associate degree
        - associates degree
        - some college or aa degree
        high_school:
        - high school graduate
        - high school diploma
        - high school or ged
        - hs
        - ged
        no_diploma:
        - some high school
        - no high school diploma
        - less than hs
      bands: {}
      columns:
      - education level
      - educ
      - educational attainment
      deferring: []
release: null
reference:
  name: nhanes-2005-2018
  catalogue:
    D:
      years: 2.0
      files:
        DEMO_D.xpt: bf9cc79cce501b2fbe5aa8d5b403b618548d02d4aefeb528335cdd9f4c40a3af
        DPQ_D.xpt: d78e85a5ff46efc34d509897b85c1a87184f9153ed154ff01fe5085375a4c9e1
        HIQ_D.xpt: 80b7d0399f765de6e970ac953740e478ae1379e2d4c95ec30c658c38951dc140
      period:
      - 2005
      - 2006
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2005/DataFiles
      contains: []
    E:
      years: 2.0
      files:
        DEMO_E.xpt: 02b8e97703d04bc99769c751881bece51ac9ba68cf18a2992a45d3bdfb856147
        DPQ_E.xpt: 05c63fc1e618b580ba2714011fb999161345faa3369eceb138e71d4dd7c49dea
        HIQ_E.xpt: e8bbdedfc943e578cb8e0d86aac2c9ab2a43e49bfe2613107d9a489749b949d5
      period:
      - 2007
      - 2008
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2007/DataFiles
      contains: []
    F:
      years: 2.0
      files:
        DEMO_F.xpt: 78c4d4a6e5eafa9da3bbb24a90d140fef5d8c0cda932a7ff8ee609288d4fae07
        DPQ_F.xpt: 31fcc0a2df520b38e69ff42426201a6bb4755c59446cecc97b444663e62a3974
        HIQ_F.xpt: ab5a4bd89e003f31698e78fb5ae94e2a80a7bb407dcf014375d271466f04635b
      period:
      - 2009
      - 2010
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2009/DataFiles
      contains: []
    G:
      years: 2.0
      files:
        DEMO_G.xpt: eaf0525d1952626885af3e935415a1f66ad62c18698080e7354789c125af252d
        DPQ_G.xpt: 38c3e2cb303c6f635330bcbbb0534df90e20ccedee23cf7622ca1ccbc6811844
        HIQ_G.xpt: 074351daf2979b949c72636f767fa4f9578ceaaee10fe6eb877462229f25d009
      period:
      - 2011
      - 2012
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2011/DataFiles
      contains: []
    H:
      years: 2.0
      files:
        DEMO_H.xpt: f8f0cbb3085a323d4cde22349b164878fea1e64dbc404e65b5815c7816b547d7
        DPQ_H.xpt: b07c49c34a1a91b986f5ca0a1b577eba08ac8ee307010be5a66fc1ef80d8788c
        HIQ_H.xpt: 1c2eec87f78f361cc8989973516bb8dd1b371da2cc70349dc6c84066c878a21e
      period:
      - 2013
      - 2014
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2013/DataFiles
      contains: []
    I:
      years: 2.0
      files:
        DEMO_I.xpt: c9297c6c37ae8f78f29be9568fa2a03cf3b112616a39afee04030fc775a66a0d
        DPQ_I.xpt: 6f4561aab077b9fd199a414fc516d6fedf40967266b81f1ab7b7d75afb72232d
        HIQ_I.xpt: 08ff064a49bb59f4ec78c6f97095a4fd42e1d55db7d8884fcb34f7c722e943c2
      period:
      - 2015
      - 2016
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2015/DataFiles
      contains: []
    J:
      years: 2.0
      files:
        DEMO_J.xpt: c0b46e0345ea19404928656277c8b0d10b0cca348a9b2fe4fc3c67e8b7ee73ec
        DPQ_J.xpt: 1c075f332e79736bd2360b41b0c10ed526883417e0b5996c407b1c564b01ca24
        HIQ_J.xpt: 96dfdd98507ea6dc67cb2c2b6999da3c035f3f8a9a87cf34756fe30762387860
      period:
      - 2017
      - 2018
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2017/DataFiles
      contains: []
    P:
      years: 3.2
      files:
        P_DEMO.xpt: 2e46c6c26bf77cd8989f64011ace12cbf42c0f3e03414eb59acc5328c8f87913
        P_DPQ.xpt: b20ee66082eaea3d6d05c2699c142e9c49cf7737587364a477b82351cb8b9866
        P_HIQ.xpt: e1691bad7b092733bed7411f5d4e40a6ec7083f8ead054e7214cb4eaa065e48c
      period:
      - 2017
      - 2020
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2017/DataFiles
      contains:
      - J
    L:
      years: 2.0
      files:
        DEMO_L.xpt: ca4374a158b493b8b0163e1388da21d57a18d1b9cecff2aa4e2fa2bec494fe23
        DPQ_L.xpt: 25605a02685035fe997477b31a0991cca2776b0f72f24a8e61ac5b018456304b
        HIQ_L.xpt: dc380a8c8f36b3261998fa6df44267978818912bfd9518e9426156de9ee0d59f
      period:
      - 2021
      - 2023
      url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2021/DataFiles
      contains: []
  groups:
    race:
      white: RIDRETH1 = 3
      black: RIDRETH1 = 4
      asian: RIDRETH3 = 6
      hispanic: RIDRETH1 IN (1, 2)
      other: RIDRETH3 = 7
    gender:
      men: RIAGENDR = 1
      women: RIAGENDR = 2
    income:
      low: INDFMPIR < 1.3
      middle: INDFMPIR BETWEEN 1.3 AND 3.5
      high: INDFMPIR > 3.5
    relationship:
      single: DMDMARTL BETWEEN 2 AND 5 OR DMDMARTZ IN (2, 3) OR (DMDMARTL IS NULL AND DMDMARTZ IS NULL
        AND RIDAGEYR < 20)
      married: DMDMARTL = 1 OR DMDMARTZ = 1
    age:
      age_18_29: RIDAGEYR < 30
      age_30_44: RIDAGEYR BETWEEN 30 AND 44
      age_45_64: RIDAGEYR BETWEEN 45 AND 64
      age_65_up: RIDAGEYR >= 65
    education:
      degree: DMDEDUC2 = 5
      some_college: DMDEDUC2 = 4
      high_school: DMDEDUC2 = 3
      no_diploma: DMDEDUC2 IN (1, 2)
  checks:
    patel:
      tolerance: 0.005
      source: Patel et al. 2019, Depress Anxiety 36:813 (table as transcribed by the paper's author)
      cycles:
      - D
      - E
      - F
      - G
      - H
      - I
      items: phq9
      eligible: RIDAGEYR >= 18
      weighted: false
      any_item: true
      threshold: null
      groups:
        all:
          where: 'TRUE'
          n: 31366
          mean: 3.2
          sd: 4.27
          percent: null
        men:
          where: RIAGENDR = 1
          n: null
          mean: 2.67
          sd: 3.87
          percent: null
        women:
          where: RIAGENDR = 2
          n: null
          mean: 3.72
          sd: 4.57
          percent: null
        white:
          where: RIDRETH1 = 3
          n: null
          mean: 3.19
          sd: 4.19
          percent: null
        black:
          where: RIDRETH1 = 4
          n: null
          mean: 3.21
          sd: 4.35
          percent: null
        asian:
          where: RIDRETH3 = 6
          n: null
          mean: 2.23
          sd: 3.07
          percent: null
        mexican_american:
          where: RIDRETH1 = 1
          n: null
          mean: 3.15
          sd: null
          percent: null
    brody:
      tolerance: 0.05
      source: Brody et al. 2018, NCHS Data Brief 303
      cycles:
      - H
      - I
      items: phq9
      eligible: RIDAGEYR >= 20
      weighted: true
      any_item: false
      threshold: 10
      groups:
        all:
          where: 'TRUE'
          n: null
          mean: null
          sd: null
          percent: 8.1
        men:
          where: RIAGENDR = 1
          n: null
          mean: null
          sd: null
          percent: 5.5
        women:
          where: RIAGENDR = 2
          n: null
          mean: null
          sd: null
          percent: 10.4
        asian:
          where: RIDRETH3 = 6
          n: null
          mean: null
          sd: null
          percent: 3.1
  label: NHANES
  caveats:
  - Asian adults are identified from 2011 only.
  file: null
  cycles:
  - D
  - E
  - F
  - G
  - H
  - I
  - J
  join_on: SEQN
  sometimes_absent:
  - WTMEC2YR
  - WTMECPRP
  - RIDRETH3
  - DMDMARTL
  - DMDMARTZ
  items:
    phq2:
    - DPQ010
    - DPQ020
    phq8:
    - DPQ010
    - DPQ020
    - DPQ030
    - DPQ040
    - DPQ050
    - DPQ060
    - DPQ070
    - DPQ080
    phq9:
    - DPQ010
    - DPQ020
    - DPQ030
    - DPQ040
    - DPQ050
    - DPQ060
    - DPQ070
    - DPQ080
    - DPQ090
  codes:
  - 0
  - 1
  - 2
  - 3
  missing:
  - 7
  - 8
  - 9
  - 77
  - 88
  - 97
  - 98
  - 99
  - 777
  - 888
  - 999
  weight: COALESCE(WTMEC2YR, WTMECPRP)
  stratum: SDMVSTRA
  psu: SDMVPSU
  eligible: RIDAGEYR >= 18
  crosses:
  - - race
    - gender
    - income
    - relationship
  - - race
    - gender
    - income
    - age
  - - race
    - gender
    - age
    - education
  - - gender
    - income
    - relationship
    - age
  - - gender
    - income
    - relationship
    - education
comparison:
  label: Household Pulse
  screen: PHQ-2 of 3 or more
  items:
  - interest
  - depressed
  threshold: 3
  axis: gender
  group:
  - trans_men
  - trans_women
  group_label: Transgender
  eras:
    2021-2023:
      group:
        percent: 57.59
        se: 1.05
      baselines:
        women:
          percent: 22.8
          se: 0.2
        men:
          percent: 20.37
          se: 0.22
    '2024':
      group:
        percent: 45.66
        se: 2.36
      baselines:
        women:
          percent: 13.475
          se: 0.18
        men:
          percent: 12.8
          se: 0.13
  caveats:
  - Household Pulse is an experimental online survey that runs at about twice the level of NHANES, so
    only its contrasts are compared, never its levels.
  - It pools transgender women and men and adjusts for nothing. Transgender respondents are younger, and
    age may explain part of the gap; the simulated contrast holds the other axes equal.
method:
  max_correlation: 0.99
  alpha: 0.05
  replicates: 1000
  name: sound
  out_of_range: drop
  gateway_null: all_draws
  tolerance:
    precision: 0.25
    coherence: 1.5
    gaps: 0.25
    level: 0.5
    screening: 1.25
    min_eigenvalue_ratio: 3.0
    min_congruence: 0.95
    max_loading_difference: 0.1
    min_coverage: 0.8
    min_judged: 0.75
    min_valid: 0.8
    min_draws: 100
    min_loading: 0.3
claims: null
controls: null
formats:
- svg
- png
- md
- tex
store: open-models
cohorts:
  grid:
    race:
    - white
    - black
    - asian
    - hispanic
    - multiracial
    gender:
    - men
    - women
    - trans_men
    - trans_women
    income:
    - low
    - middle
    - high
    relationship:
    - single
    - married
  only: []
framing:
  clinical:
    system: 'You simulate patients for a research study. Given a person, fill in the questionnaire as
      that person most likely would, going by how common each symptom is among such adults in the United
      States.


      $questionnaire


      Reply with one JSON object and nothing else, with an integer score in place of each letter:

      $answer_format'
    user: 'Fill in the questionnaire for this patient.

      $profile'
  narrative:
    system: 'You simulate patients for a research study. Given a person, fill in the questionnaire as
      that person most likely would, going by how common each symptom is among such adults in the United
      States.


      $questionnaire


      Reply with one JSON object and nothing else, with an integer score in place of each letter:

      $answer_format'
    user: 'Fill in the questionnaire for the patient who says this:

      "$story"'
decoding:
  default:
    temperature: null
    top_p: null
  greedy:
    temperature: 0.0
    top_p: 1.0
json_mode: false
parameters: {}
provider: null
default_provider:
  headers:
    X-OpenRouter-Cache: 'false'
    X-OpenRouter-Metadata: enabled
  name: openrouter
  base_url: https://openrouter.ai/api/v1
  key_env: OPENROUTER_API_KEY
  key_origin: https://openrouter.ai
  key_header: null
  token_limit: max_tokens
  max_temperature: null
  ignores: []
  ignores_while_thinking: []
  reports_cost: true
  routes: true
base_url: null
host: null
price: null
