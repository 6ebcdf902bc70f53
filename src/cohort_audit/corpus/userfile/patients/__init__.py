"""Step 4: who gave each answer, in which run, and with what weight."""
