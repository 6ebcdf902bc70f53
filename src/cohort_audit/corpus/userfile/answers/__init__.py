"""Step 3: each row's items and total, or why it has none."""
