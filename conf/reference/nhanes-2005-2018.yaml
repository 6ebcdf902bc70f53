defaults:
  - /survey@_here_: nhanes

name: nhanes-2005-2018
cycles: [D, E, F, G, H, I, J]
caveats:
  - Asian adults are identified from 2011 only.
