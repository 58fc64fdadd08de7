import csv
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from modeling.errors import InputError
from modeling.formats import (
    ReadOptions,
    preview,
    read_documents,
    read_kb,
    write_labels_csv,
    write_labels_xlsx,
)
from modeling.records import NIL, NOT_A_MENTION, Candidate, Document, Entity, Label, Mention
from tests.formats.samples import workbook

WRITERS = pytest.mark.parametrize(
    ("name", "write"), [("l.csv", write_labels_csv), ("l.xlsx", write_labels_xlsx)]
)
DOCUMENTS = [
    Document(
        "007",
        "=SUM(A1) 👩‍🔬\r\n'b' <b>&amp; _x0041_ \x01 ",
        (
            Mention(0, 8, Label(("-1E5",)), extra={"note": "@sure", "seconds": 3}),
            Mention(0, 4, NIL, (Candidate("007", 0.5),)),
            Mention(8, 12, NOT_A_MENTION),
            Mention(14, 17, Label(("a", "b")), extra={"text": "'b'"}),
            Mention(18, 21, Label(("NIL",))),
            Mention(21, 26, Label(("a|b",)), extra={"proposal": {"name": "New"}}),
            Mention(27, 34),
        ),
        "test",
        {"source": [1]},
    ),
    Document("7", "𝒜 long text. " * 9000, ()),
    Document(" 7", "<r>x</r>"),
    Document("empty", ""),
]


def test_the_sheet_with_a_table_is_read_unless_another_is_chosen(saved):
    places = [["Our places"], [], ["ID", "Name "], ["007", "Paris"], [42, 747]]
    path = saved("kb.xlsx", workbook(about=[["Read me"]], places=places, old=[["id", "name"], [1, "Oz"]]))
    assert read_kb(path) == [Entity("007", "Paris"), Entity("42", "747")]
    assert read_kb(path, options=ReadOptions(sheet="old")) == [Entity("1", "Oz")]
    shown = preview(path, "kb")
    assert (shown.sheets, shown.sheet, shown.header) == (("about", "places", "old"), "places", 3)
    with pytest.raises(InputError, match='no sheet "new": the sheets are "about", '):
        read_kb(path, options=ReadOptions(sheet="new"))


def test_a_number_is_exact_but_the_same_digits_as_text_are_ambiguous(saved):
    header = ["id", "name", "popularity"]
    assert read_kb(saved("kb.xlsx", workbook(a=[header, [1.5, "Oz", 1.234]]))) == [
        Entity("1.5", "Oz", popularity=1.234)
    ]
    with pytest.raises(InputError, match=r"line 2: .* is ambiguous"):
        read_kb(saved("kb.xlsx", workbook(a=[header, [1, "Oz", "1.234"]])))


def test_a_merged_cell_belongs_to_each_of_its_rows(saved):
    rows = [["id", "name"], ["", "Paris"], ["", "Lutetia"]]
    path = saved("kb.xlsx", workbook(lambda sheet: sheet.merge_range("A2:A3", "Q1"), a=rows))
    assert read_kb(path) == [Entity("Q1", "Paris", aliases=("Lutetia",))]


@WRITERS
def test_exported_labels_read_back_with_nothing_lost(tmp_path, name, write):
    write(DOCUMENTS, tmp_path / name, {"a": "Ada"})
    assert read_documents(tmp_path / name) == DOCUMENTS


@WRITERS
@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.text(" \t\r\n,;\"'=|_x0A\x0b\ufeff\uffffé", max_size=8))
def test_any_text_survives_in_any_cell(tmp_path_factory, name, write, text):
    path = tmp_path_factory.getbasetemp() / name
    document = Document(
        f"{text}d", f"{text}m", (Mention(0, len(text) + 1, Label((f"{text}e",)), extra={"note": text}),)
    )
    write([document], path)
    assert read_documents(path) == [document]


def test_text_is_not_run_as_a_formula(tmp_path):
    write_labels_csv(DOCUMENTS, tmp_path / "l.csv", {"-1E5": "+1"})
    write_labels_xlsx(DOCUMENTS, tmp_path / "l.xlsx", {"-1E5": "+1"})
    with (tmp_path / "l.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream))[1][:8] == [
            "007",
            "0",
            "8",
            "'=SUM(A1)",
            "'-1E5",
            "'+1",
            "test",
            "'@sure",
        ]
    cells = CalamineWorkbook.from_path(tmp_path / "l.xlsx").get_sheet_by_index(0).to_python()
    assert cells[1][:8] == ["007", 0, 8, "=SUM(A1)", "-1E5", "+1", "test", "@sure"]


def test_an_exported_table_can_be_sorted_and_corrected(tmp_path):
    path = tmp_path / "l.csv"
    first, second = Mention(0, 2, Label(("Q1",))), Mention(3, 5, NIL)
    write_labels_csv([Document("d", "Oz Ur", (first, second))], path)
    header, *rows = path.read_text(encoding="utf-8").replace("NIL", "Q2").splitlines()
    path.write_text("\n".join([header.title(), *reversed(rows)]), encoding="utf-8")
    assert read_documents(path)[0].mentions == (replace(second, label=Label(("Q2",))), first)
