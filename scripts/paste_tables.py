"""Fill each marked block of these Markdown pages with the file that it names.

A block runs from the line `<!-- from receipts/FILE.md -->` to the line `<!-- end -->`.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(<!-- from (receipts/\S+) -->\n).*?^(<!-- end -->)", re.DOTALL | re.MULTILINE)


def pasted(page: str) -> str:
    return BLOCK.sub(lambda block: f"{block[1]}\n{_read(ROOT / block[2])}\n{block[3]}", page)


def _read(path: Path) -> str:
    return path.read_text("utf-8")


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        path.write_text(pasted(_read(path)), "utf-8", newline="\n")
