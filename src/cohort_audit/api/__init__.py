"""The workflows that join the packages. `cohort_audit` exports them."""
