"""Delimited text and Excel sheets, in which the table has to be found."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import islice
from pathlib import Path

import polars as pl

from cohort_audit.errors import InputError
from cohort_audit.tabular.headings import SAMPLE_ROWS, Headings, find_headings, has_text
from cohort_audit.tabular.table import LINE, MAX_BYTES, RawTable, column_names, reading

MAX_SHEET_FIELDS = 100_000_000

_FAR_CORNER = re.compile(r'<dimension ref="\w+:([A-Z]+)([0-9]+)"')
# R's write.table quotes its headings and row names, and gives the row names no heading.
_R_TABLE = re.compile(r'"[^\n]*"\r?\n"[0-9]+"')
_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}
_SAMPLE_CHARACTERS = 2_000_000  # Enough for the captions of the widest table.
_WHOLE_ROW = " text"


def delimited(path: Path, header: bool, encoding: str | None) -> RawTable:
    """Open a text table with the separator that splits its first rows most evenly."""
    with path.open(encoding=encoding or "utf-8-sig", newline="") as file:
        sample = file.read(_SAMPLE_CHARACTERS)
        source = (sample + file.read()).encode() if encoding else path
    if "\0" in sample.partition("\n")[0]:  # As in UTF-16.
        raise UnicodeError
    # Python's csv module doubles each CR on Windows unless it is told not to.
    sample = sample.removeprefix("\ufeff").replace("\r\r\n", "\n")
    splits = {separator: _split(sample, separator) for separator in _SEPARATORS}
    separator = max(splits, key=lambda candidate: _evenness(splits[candidate]))
    rows = splits[separator]
    headings = find_headings(rows, header, path.name)
    below = rows[headings.height :]
    width = len(headings.titles) if header else max(map(len, rows))
    if all(len(row) == width + 1 and not row[-1] for row in below[:-1] or rows[-1:]):
        width += 1  # Every row but the header ends in a separator.
    elif header and _R_TABLE.match(sample) and len(rows[1]) == width + 1:
        headings, width = replace(headings, titles=["", *headings.titles]), width + 1
    names = column_names([*headings.titles, *[None] * width][:width], path.name)
    grid = pl.scan_csv(
        source,
        has_header=False,
        separator=separator,
        skip_rows=headings.height,
        schema=dict.fromkeys(names, pl.String),
        eol_char="\r" if re.match(r"[^\r\n]*+\r++(?!\n)", sample) else "\n",
        missing_columns="insert",
        glob=False,
    )
    # A quoted field may hold line breaks, and its row then takes several lines.
    above = sum(1 + "".join(row).count("\n") for row in rows[: headings.height])
    height = 1 + pl.col(_WHOLE_ROW).str.count_matches("\n", literal=True)
    lines = above + height.cum_sum() - height + 1
    notes = (f"Fields are separated by {_SEPARATORS[separator]}.",) if separator != "," else ()
    return _table(path.name, grid, names, headings, lines, notes)


def workbook(path: Path, header: bool, sheet: str | None) -> RawTable:
    """Open the named sheet, or the only one that holds a table."""
    import fastexcel

    with reading(path.name, fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error):
        if zipfile.is_zipfile(path):
            _check_size(path)
        book = fastexcel.read_excel(path)
        loaded = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
            if sheet in (None, name)
        }
        filled = [name for name, each in loaded.items() if each.height]
        # A sheet of notes has one column.
        filled = [name for name in filled if loaded[name].width > 1] or filled
        if len(filled) > 1 or not loaded:
            raise InputError(
                f"{path.name} has the sheets {', '.join(book.sheet_names)}. Keep only the one "
                f"with the data, or name a cohort's: \"file.sheet='{book.sheet_names[0]}'\"."
            )
        grid = loaded[filled[0]].to_polars() if filled else pl.DataFrame()
    headings = find_headings(grid.head(SAMPLE_ROWS).rows(), header, path.name)
    grid.columns = names = column_names(headings.titles or [None] * grid.width, path.name)
    lines = pl.row_index() + headings.height + 1
    notes = (f"Sheet: '{filled[0]}'.",) if len(book.sheet_names) > 1 else ()
    return _table(path.name, grid.slice(headings.height).lazy(), names, headings, lines, notes)


def _table(
    source: str,
    grid: pl.LazyFrame,
    names: list[str],
    headings: Headings,
    lines: pl.Expr,
    notes: tuple[str, ...],
) -> RawTable:
    """Drop empty rows, and the repeats of the header that joining files leaves behind."""
    # One text for each row: a test on each column takes memory by the square of their number.
    grid = grid.with_columns(pl.concat_str(pl.all(), ignore_nulls=True).alias(_WHOLE_ROW))
    text = pl.col(_WHOLE_ROW)
    rows = grid.with_columns(lines.cast(pl.UInt32).alias(LINE)).filter(
        text.str.contains(r"[^\s`]"),  # Backticks close a table that was copied from a chat.
        ~text.str.strip_chars().is_in(pl.Series(headings.repeatable, dtype=pl.String).implode()),
    )
    captions = {name: text for name, text in zip(names, headings.captions, strict=False) if text}
    return RawTable(source, rows.drop(_WHOLE_ROW), captions=captions, notes=notes + headings.notes)


def _check_size(path: Path) -> None:
    """The reader allots memory to every field within a sheet's corners, empty or not."""
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise InputError(f"{path.name} unpacks to over {MAX_BYTES:,} bytes. Save it as CSV.")
        for name in archive.namelist():
            with archive.open(name) as part:
                corner = _FAR_CORNER.search(part.read(2000).decode("latin1"))
            if corner and _column_number(corner[1]) * int(corner[2]) > MAX_SHEET_FIELDS:
                raise InputError(
                    f"A sheet of {path.name} reaches {corner[1]}{corner[2]}, which is over "
                    f"{MAX_SHEET_FIELDS:,} fields. Copy the table alone into a new workbook."
                )


def _column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("A") + 1, letters, 0)


def _split(sample: str, separator: str) -> list[list[str]]:
    """The opening rows, up to any field that is too long for the csv module."""
    rows = []
    with suppress(csv.Error):
        for row in islice(
            csv.reader(io.StringIO(sample, newline=""), delimiter=separator), SAMPLE_ROWS
        ):
            rows.append(row)
    return rows


def _evenness(rows: list[list[str]]) -> tuple[float, int]:
    """The share of rows that have the commonest width above one, and that width."""
    widths = Counter(len(row) for row in rows if any(map(has_text, row)))
    shares = ((count / widths.total(), width) for width, count in widths.items() if width > 1)
    return max(shares, default=(0, 1))
