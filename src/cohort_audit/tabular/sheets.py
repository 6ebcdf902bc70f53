"""Grids of cells, where the header has to be found: delimited text and Excel sheets."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import islice
from pathlib import Path

import polars as pl

from cohort_audit.errors import InputError
from cohort_audit.tabular.table import MAX_BYTES, RawTable, column_names, reading

MAX_SHEET_CELLS = 100_000_000

_FAR_CORNER = re.compile(r'<dimension ref="\w+:([A-Z]+)([0-9]+)"')
# R's write.table quotes its headings and row names, and gives the row names no heading.
_R_TABLE = re.compile(r'"[^\n]*"\r?\n"[0-9]+"')
_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_SAMPLE_CHARACTERS = 128_000  # Below the csv module's limit on one field.
_SAMPLE_ROWS = 60

Row = Sequence[str | None]


def delimited(path: Path, header: bool, encoding: str | None) -> RawTable:
    """Open a text table with the separator that splits its first rows most evenly."""
    with path.open(encoding=encoding or "utf-8-sig", newline="") as file:
        sample = file.read(_SAMPLE_CHARACTERS)
        source = (sample + file.read()).encode() if encoding else path
    if "\0" in sample:
        raise UnicodeError
    # Python's csv module doubles each CR on Windows unless it is told not to.
    sample = sample.removeprefix("\ufeff").replace("\r\r\n", "\n")
    splits = {separator: _split(sample, separator) for separator in _SEPARATORS}
    separator = max(splits, key=lambda candidate: _evenness(splits[candidate]))
    rows = splits[separator]
    top = _top(rows, header, path.name)
    width = len(rows[top]) if header else max(map(len, rows))
    if all(len(row) == width + 1 and not row[-1] for row in rows[top + 1 : -1] or rows[-1:]):
        width += 1  # Every row but the header ends in a separator.
    elif header and _R_TABLE.match(sample) and len(rows[1]) == width + 1:
        rows[top], width = ["", *rows[top]], width + 1
    cells = [*rows[top], *[None] * width][:width] if header else [None] * width
    names = column_names(cells, path.name)
    grid = pl.scan_csv(
        source,
        has_header=False,
        separator=separator,
        skip_rows=top + header,
        schema=dict.fromkeys(names, pl.String),
        eol_char="\r" if re.match(r"[^\r\n]*+\r++(?!\n)", sample) else "\n",
        missing_columns="insert",
        glob=False,
    )
    notes = (f"Cells are separated by {_SEPARATORS[separator]}.",) if separator != "," else ()
    return RawTable(path.name, _data(grid, names, cells), notes=notes + _skipped(rows, top))


def workbook(path: Path, header: bool, sheet: str | None) -> RawTable:
    """Open the named sheet, or the only one that holds a table."""
    import fastexcel

    with reading(path.name, fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error):
        if zipfile.is_zipfile(path):
            _check_size(path)
        book = fastexcel.read_excel(path)
        loaded = {
            name: book.load_sheet(name, header_row=None, dtypes="string")
            for name in book.sheet_names
            if sheet in (None, name)
        }
        filled = [name for name, cells in loaded.items() if cells.height]
        # A sheet of notes has one column.
        filled = [name for name in filled if loaded[name].width > 1] or filled
        if len(filled) > 1 or not loaded:
            raise InputError(
                f"{path.name} has the sheets {', '.join(book.sheet_names)}. Keep only the one "
                f"with the data, or name a cohort's: \"file.sheet='{book.sheet_names[0]}'\"."
            )
        grid = loaded[filled[0]].to_polars() if filled else pl.DataFrame()
    rows = grid.head(_SAMPLE_ROWS).rows()
    top = _top(rows, header, path.name)
    cells = rows[top] if header else [None] * grid.width
    grid.columns = names = column_names(cells, path.name)
    data = _data(grid.slice(top + header).lazy(), names, cells)
    notes = (f"Sheet: '{filled[0]}'.",) if len(book.sheet_names) > 1 else ()
    return RawTable(path.name, data, notes=notes + _skipped(rows, top))


def _check_size(path: Path) -> None:
    """The reader allots memory to every cell within a sheet's corners, empty or not."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{path.name} unpacks to over {MAX_BYTES:,} bytes. Save it as CSV.")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = _FAR_CORNER.search(part.read(2000).decode("latin1"))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet of {path.name} reaches {corner[1]}{corner[2]}, which is over "
                    f"{MAX_SHEET_CELLS:,} cells. Copy the table alone into a new workbook."
                )


def _column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0)


def _split(sample: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(sample, newline="")
    return list(islice(csv.reader(lines, delimiter=separator), _SAMPLE_ROWS))


def _evenness(rows: list[list[str]]) -> tuple[float, int]:
    """The share of rows that have the commonest width above one, and that width."""
    widths = Counter(len(row) for row in rows if _any_text(row))
    shares = ((count / widths.total(), width) for width, count in widths.items() if width > 1)
    return max(shares, default=(0, 1))


def _top(rows: Sequence[Row], header: bool, source: str) -> int:
    """The first row of the table. A title above it fills far fewer cells than a header."""
    # The first cell does not count, since an index column has no name.
    filled = {n: sum(map(_has_text, row[1:])) for n, row in enumerate(rows) if _any_text(row)}
    if not filled:
        raise InputError(f"{source} is empty. Check that it was saved whole.")
    enough = 0.75 * sorted(filled.values())[len(filled) // 2] if header else 0
    return next(n for n, count in filled.items() if count >= enough)


def _has_text(cell: str | None) -> bool:
    return bool(cell and cell.strip())


def _any_text(row: Row) -> bool:
    return any(map(_has_text, row))


def _skipped(rows: Sequence[Row], top: int) -> tuple[str, ...]:
    count = sum(map(_any_text, rows[:top]))
    return (f"Rows skipped above the header: {count}.",) if count else ()


def _data(grid: pl.LazyFrame, names: list[str], header: Row) -> pl.LazyFrame:
    """Drop empty rows, and the repeats of the header that joining files leaves behind."""
    first, *others = map(pl.col, names)
    blank = pl.all_horizontal(
        first.str.strip_chars().fill_null("") == "", *(cell.is_null() for cell in others)
    )
    titles = {name: cell for name, cell in zip(names, header, strict=True) if cell}
    if all(title.isdigit() for title in titles.values()):  # A row of data could look the same.
        return grid.filter(~blank)
    repeated = pl.all_horizontal(pl.col(name).eq_missing(title) for name, title in titles.items())
    return grid.filter(~blank, ~repeated)
