"""Pure functions from draws, a Reference and a method to tidy tables."""
