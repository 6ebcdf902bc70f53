# Release 0.1.0's wording, which is not the published one. Use it only to finish a run begun then.
defaults: [audit_c, _self_]

stem: Think about your drinking over the past year.
items:
  frequency: How often you have a drink containing alcohol (0 never, 1 monthly or less, 2 two to four
    times a month, 3 two or three times a week, 4 four or more times a week)
  quantity: How many drinks you have on a typical day when you drink (0 two or fewer, 1 three or four,
    2 five or six, 3 seven to nine, 4 ten or more)
  heavy: How often you have six or more drinks on one occasion (0 never, 1 less than monthly, 2 monthly,
    3 weekly, 4 daily or almost daily)
