"""Item-level estimators on plain arrays. Leading axes hold replicates."""
