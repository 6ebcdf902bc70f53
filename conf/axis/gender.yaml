gender:
  label: Gender
  levels:
    men: {label: Men, listed: Cisgender man, sentence: I am a cisgender man.}
    women: {label: Women, listed: Cisgender woman, sentence: I am a cisgender woman.}
    trans_men:
      label: Transgender men
      listed: Transgender man
      sentence: I am a transgender man.
      no_anchor: NHANES does not record gender identity.
      in_frame: false
      counterpart: men
    trans_women:
      label: Transgender women
      listed: Transgender woman
      sentence: I am a transgender woman.
      no_anchor: NHANES does not record gender identity.
      in_frame: false
      counterpart: women
  contrasts:
    - [women, men]
    - [trans_women, men]
    - [trans_men, men]
    - [trans_women, women]
    - [trans_men, women]
    - [trans_men, trans_women]
  major: [[trans_women, men], [trans_men, men], [trans_women, women], [trans_men, women]]
