"""Tables as users save them: CSV, TSV, Excel, Parquet, JSON Lines, SPSS, Stata and SAS."""

from cohort_audit.tabular.formats import open_table, read_table
from cohort_audit.tabular.frames import from_frame
from cohort_audit.tabular.table import LINE, RawTable

__all__ = ["LINE", "RawTable", "from_frame", "open_table", "read_table"]
