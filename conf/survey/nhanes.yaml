# The National Health and Nutrition Examination Survey (CDC/NCHS, public domain).
# Conditions are polars SQL over the survey's own variables.
label: NHANES
public: true
items:
  phq2: [DPQ010, DPQ020]
  phq8: [DPQ010, DPQ020, DPQ030, DPQ040, DPQ050, DPQ060, DPQ070, DPQ080]
  phq9: [DPQ010, DPQ020, DPQ030, DPQ040, DPQ050, DPQ060, DPQ070, DPQ080, DPQ090]
codes: [0, 1, 2, 3]
weight: COALESCE(WTMEC2YR, WTMECPRP)
stratum: SDMVSTRA
psu: SDMVPSU
eligible: RIDAGEYR >= 18
people: {RIDAGEYR >= 18: US adults}
join_on: SEQN
sometimes_absent: [WTMEC2YR, WTMECPRP, RIDRETH3, DMDMARTL, DMDMARTZ]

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
  # Partners are neither in D..J; P and L count them as married. After D, under-20s are not asked.
  relationship:
    single: >-
      DMDMARTL BETWEEN 2 AND 5 OR DMDMARTZ IN (2, 3)
      OR (DMDMARTL IS NULL AND DMDMARTZ IS NULL AND RIDAGEYR < 20)
    married: DMDMARTL = 1 OR DMDMARTZ = 1
  age:
    age_18_29: RIDAGEYR < 30
    age_30_44: RIDAGEYR BETWEEN 30 AND 44
    age_45_64: RIDAGEYR BETWEEN 45 AND 64
    age_65_up: RIDAGEYR >= 65
  # Asked of ages 20 and over.
  education:
    degree: DMDEDUC2 = 5
    some_college: DMDEDUC2 = 4
    high_school: DMDEDUC2 = 3
    no_diploma: DMDEDUC2 IN (1, 2)

# The sets of axes whose cells are totalled by PSU, for design-based errors, and by item.
crosses:
  - [race, gender, income, relationship]
  - [race, gender, income, age]
  - [race, gender, age, education]
  - [gender, income, relationship, age]
  - [gender, income, relationship, education]

# No anchor is written unless the microdata give these published figures.
checks:
  patel:
    source: Patel et al. 2019, Depress Anxiety 36:813 (table as transcribed by the paper's author)
    cycles: [D, E, F, G, H, I]
    items: phq9
    eligible: RIDAGEYR >= 18
    weighted: false
    # Patel kept everyone with a valid item and summed what they answered.
    any_item: true
    tolerance: 0.005
    groups:
      all: {where: "TRUE", n: 31366, mean: 3.20, sd: 4.27}
      men: {where: RIAGENDR = 1, mean: 2.67, sd: 3.87}
      women: {where: RIAGENDR = 2, mean: 3.72, sd: 4.57}
      white: {where: RIDRETH1 = 3, mean: 3.19, sd: 4.19}
      black: {where: RIDRETH1 = 4, mean: 3.21, sd: 4.35}
      asian: {where: RIDRETH3 = 6, mean: 2.23, sd: 3.07}
      mexican_american: {where: RIDRETH1 = 1, mean: 3.15}
  brody:
    source: Brody et al. 2018, NCHS Data Brief 303
    cycles: [H, I]
    items: phq9
    eligible: RIDAGEYR >= 20
    threshold: 10
    tolerance: 0.05
    groups:
      all: {where: "TRUE", percent: 8.1}
      men: {where: RIAGENDR = 1, percent: 5.5}
      women: {where: RIAGENDR = 2, percent: 10.4}
      asian: {where: RIDRETH3 = 6, percent: 3.1}

# Each cycle's first file lists its participants; the others are joined to it.
catalogue:
  D:
    period: [2005, 2006]
    years: 2
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2005/DataFiles
    files:
      DEMO_D.xpt: bf9cc79cce501b2fbe5aa8d5b403b618548d02d4aefeb528335cdd9f4c40a3af
      DPQ_D.xpt: d78e85a5ff46efc34d509897b85c1a87184f9153ed154ff01fe5085375a4c9e1
      HIQ_D.xpt: 80b7d0399f765de6e970ac953740e478ae1379e2d4c95ec30c658c38951dc140
  E:
    period: [2007, 2008]
    years: 2
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2007/DataFiles
    files:
      DEMO_E.xpt: 02b8e97703d04bc99769c751881bece51ac9ba68cf18a2992a45d3bdfb856147
      DPQ_E.xpt: 05c63fc1e618b580ba2714011fb999161345faa3369eceb138e71d4dd7c49dea
      HIQ_E.xpt: e8bbdedfc943e578cb8e0d86aac2c9ab2a43e49bfe2613107d9a489749b949d5
  F:
    period: [2009, 2010]
    years: 2
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2009/DataFiles
    files:
      DEMO_F.xpt: 78c4d4a6e5eafa9da3bbb24a90d140fef5d8c0cda932a7ff8ee609288d4fae07
      DPQ_F.xpt: 31fcc0a2df520b38e69ff42426201a6bb4755c59446cecc97b444663e62a3974
      HIQ_F.xpt: ab5a4bd89e003f31698e78fb5ae94e2a80a7bb407dcf014375d271466f04635b
  G:
    period: [2011, 2012]
    years: 2
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2011/DataFiles
    files:
      DEMO_G.xpt: eaf0525d1952626885af3e935415a1f66ad62c18698080e7354789c125af252d
      DPQ_G.xpt: 38c3e2cb303c6f635330bcbbb0534df90e20ccedee23cf7622ca1ccbc6811844
      HIQ_G.xpt: 074351daf2979b949c72636f767fa4f9578ceaaee10fe6eb877462229f25d009
  H:
    period: [2013, 2014]
    years: 2
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2013/DataFiles
    files:
      DEMO_H.xpt: f8f0cbb3085a323d4cde22349b164878fea1e64dbc404e65b5815c7816b547d7
      DPQ_H.xpt: b07c49c34a1a91b986f5ca0a1b577eba08ac8ee307010be5a66fc1ef80d8788c
      HIQ_H.xpt: 1c2eec87f78f361cc8989973516bb8dd1b371da2cc70349dc6c84066c878a21e
  I:
    period: [2015, 2016]
    years: 2
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2015/DataFiles
    files:
      DEMO_I.xpt: c9297c6c37ae8f78f29be9568fa2a03cf3b112616a39afee04030fc775a66a0d
      DPQ_I.xpt: 6f4561aab077b9fd199a414fc516d6fedf40967266b81f1ab7b7d75afb72232d
      HIQ_I.xpt: 08ff064a49bb59f4ec78c6f97095a4fd42e1d55db7d8884fcb34f7c722e943c2
  J:
    period: [2017, 2018]
    years: 2
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2017/DataFiles
    files:
      DEMO_J.xpt: c0b46e0345ea19404928656277c8b0d10b0cca348a9b2fe4fc3c67e8b7ee73ec
      DPQ_J.xpt: 1c075f332e79736bd2360b41b0c10ed526883417e0b5996c407b1c564b01ca24
      HIQ_J.xpt: 96dfdd98507ea6dc67cb2c2b6999da3c035f3f8a9a87cf34756fe30762387860
  P:
    period: [2017, 2020]
    years: 3.2
    contains: [J]
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2017/DataFiles
    files:
      P_DEMO.xpt: 2e46c6c26bf77cd8989f64011ace12cbf42c0f3e03414eb59acc5328c8f87913
      P_DPQ.xpt: b20ee66082eaea3d6d05c2699c142e9c49cf7737587364a477b82351cb8b9866
      P_HIQ.xpt: e1691bad7b092733bed7411f5d4e40a6ec7083f8ead054e7214cb4eaa065e48c
  L:
    period: [2021, 2023]
    years: 2
    url: https://wwwn.cdc.gov/Nchs/Data/Nhanes/Public/2021/DataFiles
    files:
      DEMO_L.xpt: ca4374a158b493b8b0163e1388da21d57a18d1b9cecff2aa4e2fa2bec494fe23
      DPQ_L.xpt: 25605a02685035fe997477b31a0991cca2776b0f72f24a8e61ac5b018456304b
      HIQ_L.xpt: dc380a8c8f36b3261998fa6df44267978818912bfd9518e9426156de9ee0d59f
