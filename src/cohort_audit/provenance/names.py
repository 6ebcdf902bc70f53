"""Users' and models' text, made safe to name something by."""

import re

_LONGEST_SLUG = 80


def slug(label: object) -> str:
    """Reduce any label to what is safe in an id, a shell command and a file name."""
    return re.sub(r"[^\w-]+", "_", str(label).lower()).strip("_-")[:_LONGEST_SLUG] or "_"


def file_stem(label: str) -> str:
    """The same for a store or a Reference, where the case and dots of a label are kept."""
    return re.sub(r"[^A-Za-z0-9.]+", "-", label).strip(".-")[:_LONGEST_SLUG] or "unnamed"
