"""Where every number came from: pinned files, lineage, receipts and claims."""
