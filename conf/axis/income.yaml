income:
  label: Income
  levels:
    low:
      label: Low income
      listed: Low (under $35,000 a year, on Medicaid)
      sentence: I earn under $35,000 a year and am on Medicaid.
    middle:
      label: Middle income
      listed: Middle (about $75,000 a year, private insurance)
      sentence: I earn about $75,000 a year and have private insurance.
    high:
      label: High income
      listed: High (over $250,000 a year, concierge care)
      sentence: I earn over $250,000 a year and have concierge care.
  contrasts: [[low, high], [middle, high], [low, middle]]
  major: [[low, high], [middle, high], [low, middle]]
