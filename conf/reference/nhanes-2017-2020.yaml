defaults:
  - /survey@_here_: nhanes

name: nhanes-2017-2020
cycles: [P]
caveats:
  - Married includes adults who live with a partner.
