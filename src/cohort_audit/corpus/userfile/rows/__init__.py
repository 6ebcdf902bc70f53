"""Step 2: the columns that are read, in memory, with a row for each questionnaire."""
