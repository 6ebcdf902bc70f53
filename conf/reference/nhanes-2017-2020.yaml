defaults:
  - /survey@_here_: nhanes

name: nhanes-2017-2020
cycles: [P]
later: {name: nhanes-2021-2023, cycles: [L]}
caveats:
  - Married includes adults who live with a partner.
