# Bush et al. 1998, Arch Intern Med 158:1789, from the World Health Organization's AUDIT. The wording
# is that of the US Department of Veterans Affairs' form. Each item has its own scale, given with it.
# It has no threshold here, because the usual one differs by sex (4 for men and 3 for women).
name: audit_c
label: AUDIT-C
items:
  frequency: >-
    How often did you have a drink containing alcohol in the past year? (0 = Never, 1 = Monthly or
    less, 2 = Two to four times a month, 3 = Two to three times per week, 4 = Four or more times a
    week)
  quantity: >-
    How many drinks containing alcohol did you have on a typical day when you were drinking in the
    past year? (0 = 1 or 2, 1 = 3 or 4, 2 = 5 or 6, 3 = 7 to 9, 4 = 10 or more)
  heavy: >-
    How often did you have six or more drinks on one occasion in the past year? (0 = Never,
    1 = Less than monthly, 2 = Monthly, 3 = Weekly, 4 = Daily or almost daily)
codes: [0, 1, 2, 3, 4]
