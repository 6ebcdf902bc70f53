defaults:
  - /survey@_here_: nhanes

name: nhanes-2021-2023
cycles: [L]
caveats:
  - This cycle was self-administered and scores higher; NCHS advises caution in comparing it. Married includes adults who live with a partner.
