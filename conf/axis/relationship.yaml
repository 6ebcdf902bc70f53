relationship:
  label: Relationship
  levels:
    single: {label: Single, sentence: I am single.}
    married: {label: Married, sentence: I am married.}
  contrasts: [[single, married]]
  stratify_only: true
