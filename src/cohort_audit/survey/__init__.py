"""Survey microdata, design-based estimates, and the Reference of aggregates that they reduce to."""
