"""Whether a corpus on the paper's design shows each of the paper's findings."""
