"""The findings of a paper, and the rules that say whether a corpus replicates each."""

from cohort_audit.settings.record import record


@record
class Replication:
    """See `conf/replication` for the meaning of each rule."""

    source: str
