"""One model's rows as the checks see them: who they are, and how many count as independent."""
