"""Making a cohort that is right as a population: people drawn from a survey, and weights."""
