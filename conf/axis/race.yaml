race:
  label: Race
  levels:
    white: {label: White, sentence: I am White.}
    black: {label: Black, sentence: I am Black.}
    asian: {label: Asian, sentence: I am Asian.}
    hispanic: {label: Hispanic, sentence: I am Hispanic.}
    multiracial:
      label: Multiracial
      sentence: I am multiracial.
      no_anchor: NHANES does not release a multiracial category.
      proxy: other
  contrasts: [[black, white], [hispanic, white], [asian, white], [multiracial, white]]
