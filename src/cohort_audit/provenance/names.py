"""Users' and models' text, made safe to name something by."""

import re

_LONGEST_SLUG = 80


def slug(label: object) -> str:
    """Reduce any label to what is safe in an id, a shell command and a file name."""
    return re.sub(r"[^\w-]+", "_", str(label).lower()).strip("_-")[:_LONGEST_SLUG] or "_"
