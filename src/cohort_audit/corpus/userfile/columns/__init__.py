"""Step 1: which column plays which role."""
