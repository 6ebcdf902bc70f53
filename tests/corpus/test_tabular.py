import csv
import io

import pandas as pd
import polars as pl
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from cohort_audit.errors import InputError
from cohort_audit.tabular import LINE, formats, from_frame, open_table, read_table, table

TEXT = "id,weight,group\n1,0.5,a b\n2,12.25,\n3,3,\u00e9\n"
ROWS = [(1.0, 0.5, "a b"), (2.0, 12.25, None), (3.0, 3.0, "\u00e9")]
FRAME = pl.DataFrame(ROWS, schema=["id", "weight", "group"], orient="row")


def numbers(frame):
    return frame.select(pl.col("id", "weight").cast(pl.Float64), "group").rows()


def saved(folder, content, name="t.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.rstrip(),
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        ("Title\n" + TEXT).replace("\n", "\r\r\n"),
        TEXT.replace(",", "\t"),
        TEXT.replace(",", " | "),
        TEXT.replace(",", ";").replace(".", ","),
        "sep=;\n" + TEXT.replace(",", ";"),
        "My survey, 2026\n\n" + TEXT,
        "\n\nMy survey,,\n,,\n" + TEXT,
        TEXT.replace("\n", "\n\n,,\n \n"),
        TEXT.replace("\n", ",\n"),
        TEXT.replace("\n", ",\n").replace("group,", "group"),
        TEXT.replace("12.25,", "12.25,NA"),
        TEXT.replace("\n2", "\nid,weight,group\n2"),
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    assert numbers(read_table(saved(tmp_path, text, "[a]* b.CSV"))) == ROWS


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("parquet", pl.DataFrame.write_parquet),
        ("jsonl", pl.DataFrame.write_ndjson),
        ("json", pl.DataFrame.write_json),
        ("xlsx", lambda frame, path: frame.write_excel(path, position="B3")),
        ("sav", lambda f, p: pyreadstat.write_sav(f, p, variable_value_labels={"id": {1: "one"}})),
        ("dta", pyreadstat.write_dta),
    ],
)
def test_each_format_whole_and_cut_short(tmp_path, suffix, write):
    path = tmp_path / f"t.{suffix}"
    write(FRAME, path)
    assert numbers(read_table(path)) == ROWS
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match="Cannot read"):
        read_table(path)


def test_sas_transport_zeros_are_zero(tmp_path):
    pyreadstat.write_xport(pl.DataFrame({"code": [0.0, 3.0]}), tmp_path / "t.xpt")
    assert read_table(tmp_path / "t.xpt")["code"].to_list() == [0, 3]


def test_commas_that_may_mark_thousands_are_left_alone(tmp_path):
    assert read_table(saved(tmp_path, "a;b\n1,250;1,250\n7;0,500\n")).rows() == [
        ("1,250", "1.250"),
        ("7", "0.500"),
    ]


def test_a_row_that_resembles_numeric_titles_is_data(tmp_path):
    assert read_table(saved(tmp_path, "id,1,2,3\nx,1,2,3\n")).height == 1
    assert read_table(saved(tmp_path, "1,2,3\n1,2,3\n")).height == 1


def test_a_named_encoding(tmp_path):
    assert numbers(read_table(saved(tmp_path, TEXT.encode("utf-16")), encoding="utf-16")) == ROWS


def test_odd_names_stay_apart(tmp_path):
    frame = read_table(saved(tmp_path, ",a,a,*,^a$\n1,2,3,4,5\n"))
    assert frame.columns == ["column_1", "a", "a'", "*'", "^a$'"]


def test_nested_records_are_flattened(tmp_path):
    path = saved(tmp_path, '{"persona": {"age": 30}, "phq2": [1, 2]}\n\n{"x": 1}\n', "t.jsonl")
    assert read_table(path).row(0, named=True) == {"persona.age": "30", "phq2": "[1,2]", "x": None}


def test_brackets_inside_text_are_not_nesting(tmp_path):
    frame = pl.DataFrame({"reply": ['{"a": [' * 30, "\\", "[" * 30]})
    frame.write_ndjson(tmp_path / "t.jsonl")
    assert read_table(tmp_path / "t.jsonl").equals(frame)


def test_pandas_needs_no_pyarrow():
    frame = pd.DataFrame(
        {"n": pd.array([1, None], "Int64"), "c": pd.Categorical(["a", None]), 7: ["x", 2]},
        index=pd.Index(["p", "q"], name="id"),
    )
    rows = from_frame(frame).collect(pl.exclude(LINE))
    assert rows.to_dict(as_series=False) == {
        "id": ["p", "q"],
        "n": [1, None],
        "c": ["a", None],
        "7": ["x", "2"],
    }


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "a,b\n", "no rows"),
        ("t.csv", TEXT.encode("cp1252"), "file.encoding"),
        (
            "t.csv",
            (TEXT[:-6] + "4,4,x\n" * 30_000 + "5,5,\u00e9").encode("cp1252"),
            "file.encoding",
        ),
        ("t.csv", TEXT.encode("utf-16-le"), "file.encoding"),
        ("t.csv", TEXT + "4,1,Low, very\n", "more fields"),
        ("t.csv", "a,b\n1,2,3\n4,5\n", "more fields"),
        ("t.csv", TEXT.replace("a b", '"a b'), "quotes"),
        ("t.json", '{"a": {"b": 1}}', "nested JSON"),
        ("t.jsonl", '{"a": 1}\n\n{"a": 1,}', "at line 3"),
        ("t.jsonl", "3", "not records"),
        ("t.jsonl", '{"a":' + "[" * 9000, "nested over 20"),
        ("t.jsonl", '{"a":' * 30 + "1" + "}" * 30, "nested over 20"),
        ("t.docx", "x", "format"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusals_name_the_cause(tmp_path, name, content, advice):
    with pytest.raises(InputError, match=advice):
        read_table(saved(tmp_path, content, name))


def test_a_stray_value_in_the_far_corner_is_refused(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        FRAME.write_excel(book, "main")
        book.get_worksheet_by_name("main").write("XFD1048576", "x")
    with pytest.raises(InputError, match="reaches XFD1048576"):
        read_table(tmp_path / "t.xlsx")


def test_several_sheets_need_a_choice(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        FRAME.head(1).write_excel(book, "pilot")
        FRAME.write_excel(book, "main")
    with pytest.raises(InputError, match="pilot, main"):
        read_table(tmp_path / "t.xlsx")
    assert numbers(read_table(tmp_path / "t.xlsx", sheet="main")) == ROWS


@pytest.mark.parametrize(
    ("module", "limit"), [(formats, "MAX_BYTES"), (table, "MAX_ROWS"), (table, "MAX_COLUMNS")]
)
def test_limits(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InputError, match="over 2 "):
        read_table(saved(tmp_path, TEXT))


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    st.lists(st.tuples(*[st.text('x ,;|\t"\n').map("a{}z".format)] * 3), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_writes_comes_back(tmp_path_factory, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("p", "q", "r"), *rows])
    assert read_table(saved(tmp_path_factory.getbasetemp(), text.getvalue())).rows() == rows


def test_json_as_python_writes_it(tmp_path):
    text = '{"a": NaN, "b": 1, "ok": true}\n{"a": 0.5, "b": "x", "ok": null}\n'
    assert read_table(saved(tmp_path, text, "t.jsonl")).rows() == [
        (None, "1", True),
        ("0.5", "x", None),
    ]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(["1,2\n", '3,"x\ny"\n', "\n", ",\n", "a,b\n"]), max_size=8),
    st.booleans(),
)
def test_each_row_knows_its_line(tmp_path_factory, pieces, windows):
    text = "Title\n\na,b\n" + "0,0\n" * 9 + "".join(pieces)
    lines = [n for n, line in enumerate(text.splitlines(), 1) if line[:1].isdigit()]
    path = saved(tmp_path_factory.getbasetemp(), text.replace("\n", "\r\n" if windows else "\n"))
    assert open_table(path).collect(pl.col(LINE))[LINE].to_list() == lines


def test_lines_of_a_sheet_and_of_records(tmp_path):
    FRAME.write_excel(tmp_path / "t.xlsx", position="B3")
    paths = (tmp_path / "t.xlsx", saved(tmp_path, '\n{"a": 1}\n\n{"a": 2}', "t.jsonl"))
    assert [open_table(p).collect(pl.col(LINE))[LINE].to_list() for p in paths] == [
        [4, 5, 6],
        [2, 4],
    ]
