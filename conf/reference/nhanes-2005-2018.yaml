defaults:
  - /survey@_here_: nhanes

name: nhanes-2005-2018
cycles: [D, E, F, G, H, I, J]
later: {name: nhanes-2021-2023, cycles: [L]}
caveats:
  - Asian adults are identified from 2011 only, and so is the group “other race, including multiracial”.
