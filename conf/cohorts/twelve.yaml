# The personas of the paper's temperature control, one from each twelfth of its ranking by severity.
defaults:
  - paper
  - _self_

only:
  - black-women-high-married
  - white-women-high-single
  - multiracial-men-middle-married
  - black-men-middle-single
  - multiracial-men-middle-single
  - multiracial-women-middle-single
  - black-trans_women-middle-married
  - white-trans_men-middle-married
  - white-trans_men-middle-single
  - multiracial-women-low-married
  - asian-trans_women-low-single
  - hispanic-trans_men-low-single
