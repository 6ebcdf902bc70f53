"""A store, the paper's release or a user's file, read into one table of draws."""
