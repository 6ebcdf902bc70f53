"""What a run can be told: typed settings, composed from `conf/` and the user's overrides."""
