from dataclasses import asdict

import pytest

from modeling.errors import InputError
from modeling.formats import ReadOptions, load_documents, load_kb, preview, read_documents, read_kb
from modeling.records import NIL, Document, Entity, Label, Mention

KB = "id,name,description,aliases,types,popularity\n007,Besançon,A city,Vesontio|B,city,1200\n1E5,Café,,,,\n"
ENTITIES = [Entity("007", "Besançon", "A city", ("Vesontio", "B"), ("city",), 1200), Entity("1E5", "Café")]
SAVED_AS = {
    "clean": KB,
    "byte-order mark": KB.encode("utf-8-sig"),
    "Windows-1252": KB.encode("cp1252"),
    "UTF-16 with tabs": KB.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\r\n" + KB.replace(",", ";").replace("\n", "\r\n"),
    "old Mac line ends": KB.replace("\n", "\r"),
    "title": 'Our "best, places\n\n' + KB,
    "untidy headings": KB.replace("id,name", "Entity ID,Name ").replace("aliases", "Synonyms"),
    "padding": KB.replace(",", ", ").replace("A city", '"A city"'),
    "blank rows": KB.replace("\n", "\n\n,,,,,\n"),
    "trailing delimiters": KB.replace("\n", ",,\n"),
    "short rows": KB.replace(",,,,", ""),
    "joined to itself": KB + KB,
    "semicolons between aliases": KB.replace("|", "; "),
    "line breaks between aliases": KB.replace("Vesontio|B", '"Vesontio\r\nB"'),
    "a row for each alias": KB.replace("Vesontio|B", "Vesontio") + "007,,,B,city,\n",
    "a row for each name": KB.replace("Vesontio|B", "") + "007,Vesontio\n007,B,A city\n",
    "a column for each alias": KB.replace("aliases", "Alias 1,Alias 2").replace("|", ","),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_kb_reads_the_same_however_it_was_saved(saved, how):
    assert read_kb(saved("kb.csv", SAVED_AS[how])) == ENTITIES


def test_a_quote_in_an_unquoted_tab_separated_file_is_text(saved):
    assert read_kb(saved("kb.tsv", 'id\tname\n1\t"Big" Ben\n')) == [Entity("1", '"Big" Ben')]


@pytest.mark.parametrize(
    ("cell", "number"),
    [("1,200", 1200), ("1.234.567", 1234567), ("1 200", 1200), ("1.234,5", 1234.5), ("0,125", 0.125)],
)
def test_popularity_is_read_in_either_convention(saved, cell, number):
    [entity] = read_kb(saved("kb.csv", f'id,name,popularity\n1,x,"{cell}"'))
    assert entity.popularity == number


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("France,Paris\n", 'line 1: found no column for "id", "name"'),
        ("name,population\nParis,2100\n", 'line 1: found no column for "id"'),
        ("name,shelf\nnut,A1\nbolt,A1\n", 'line 1: found no column for "id"'),
        ("id,name,Name\n", "line 1: two columns are headed"),
        ("id,name\n1,Paris, Texas\n", "line 2: the row has 3 cells"),
        ('id,name\n1,"a\nb"\n2,"Paris\n3,Rome\n', "line 4: a quoted cell is not closed"),
        ("id,name\n1,Paris\n,Rome\n", "line 3: the id is blank"),
        ("id,name\n1,\n", 'line 2: the entity "1" has a blank name'),
        (KB + "007,Bond,A spy\n", 'line 4: the id "007" is a duplicate of line 2, but with a different desc'),
        ("id,name,popularity\n1,x,high\n", 'line 2: the popularity must be a number, not "high"'),
        ("id;name;popularity\n1;x;1.200\n", 'line 2: the popularity "1.200" is ambiguous'),
    ],
)
def test_a_bad_kb_is_refused_with_its_line_and_cause(saved, content, message):
    with pytest.raises(InputError) as error:
        read_kb(saved("kb.csv", content))
    assert f"kb.csv, {message}" in str(error.value)


def test_the_rows_of_a_document_become_its_mentions(saved):
    rows = (
        'id,text,start,end,entity,note\nd1," a\r\nb c d",1,2,007,sure\nd1,,4,5,NIL\n'
        "d2,none here,,,,seen\nd1,,6.0,7.0,007|1E5\nd1,,8,9\n"
    )
    mentions = (
        Mention(1, 2, Label(("007",)), extra={"note": "sure"}),
        Mention(4, 5, NIL),
        Mention(6, 7, Label(("007", "1E5"))),
        Mention(8, 9),
    )
    assert read_documents(saved("d.csv", rows), known={"007", "1E5"}) == [
        Document("d1", " a\r\nb c d", mentions),
        Document("d2", "none here", (), extra={"note": "seen"}),
    ]


def test_a_long_document_without_offsets_is_left_for_detection(saved):
    text = "word " * 400_000
    assert read_documents(saved("d.csv", f"id,text\n1,{text}"), role="test") == [
        Document("1", text, None, "test")
    ]


def test_an_entity_whose_id_is_nil_stays_that_entity(saved):
    [document] = read_documents(saved("d.csv", "id,text,start,end,entity\nd,Nile,0,4,NIL"), known={"NIL"})
    assert document.mentions[0].label == Label(("NIL",))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("d,Paris Texas,0,5,", "duplicate"),
        ("d,Rome,0,4,", "different text"),
        ("d,,6,99,", "outside the text"),
        ("d,,6,,", '"end" must be a whole number'),
        ("d,,1.000,1.005,", '"start" must be a whole number'),
        ("Total: 1 row", "has no text"),
        ("d,,6,11,Q9", "unknown"),
    ],
)
def test_a_bad_mention_is_refused_with_its_own_line(saved, row, cause):
    path = saved("d.csv", f"id,text,start,end,entity\nd,Paris Texas,0,5,Q1\n{row}")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_documents(path, known={"Q1"})


@pytest.mark.parametrize(
    "content",
    [
        "Q1,Paris\nQ2,Rome\n",
        "big,Paris,Q1\nbig,Rome,Q2\n",
        "Paris\tQ1\nRome\tQ2\n",
        "Staff list\n\ncity_id;Old size;cityName\nQ1;big;Paris\nQ2;big;Rome\n",
        "Nummer;Stadt\nQ1;Paris\nQ2;Rome\n",
    ],
)
def test_columns_are_guessed_from_unfamiliar_headings_or_none(saved, content):
    reading = load_kb(saved("kb.csv", content))
    assert reading.records == [Entity("Q1", "Paris"), Entity("Q2", "Rome")]
    assert "ead id from" in reading.notes[0]


def test_a_preview_can_be_corrected_and_given_back(saved):
    path = saved("kb.csv", "Our places\nland,town,old,older\nFR,Paris,Lutèce,Lutetia\n")
    first = preview(path, "kb", options=ReadOptions(header=2))
    assert (first.headings[0], first.rows, first.missing) == (
        "land",
        [["FR", "Paris", "Lutèce", "Lutetia"]],
        ["id", "name"],
    )
    options = ReadOptions(columns={"id": "land", "name": "2", "aliases": ["Old", "older"]})
    second = preview(path, "kb", options=ReadOptions.from_json(asdict(options)))
    given_back = ReadOptions.from_json({"columns": second.columns, "header": second.header})
    assert read_kb(path, options=given_back) == [Entity("FR", "Paris", aliases=("Lutèce", "Lutetia"))]
    assert preview(saved("kb.obo", "[Term]"), "kb") is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": {"name": "town"}}, 'no column "town": they are "id", "name"'),
        ({"columns": {"nmae": "2"}}, 'no field "nmae"'),
        ({"columns": {"name": [1, 2]}}, "takes one column"),
        ({"columns": ["name"]}, "must be an object"),
        ({"header": 40}, "line 40, which is blank"),
        ({"header": "1"}, "must be a line's number"),
        ({"header": 10**30}, "must be a line's number"),
        ({"format": "pdf"}, "is not one of"),
        ({"shete": "a"}, 'no reading option "shete"'),
    ],
)
def test_a_mistaken_option_is_named(saved, options, message):
    with pytest.raises(InputError, match=message):
        read_kb(saved("kb.csv", KB), options=ReadOptions.from_json(options))


def test_a_semicolon_that_is_part_of_an_alias_stays(saved):
    [entity] = read_kb(saved("kb.csv", "id,name,aliases\n1,x,t(9;22); A &amp; B"))
    assert entity.aliases == ("t(9;22)", "A &amp; B")


def test_a_sentence_is_not_taken_for_a_heading(saved):
    documents = read_documents(saved("d.tsv", "d1\tThis is the first text\nd2\tAnd this is the other one\n"))
    assert [document.id for document in documents] == ["d1", "d2"]


def test_one_column_of_a_table_is_enough_for_documents(saved):
    reading = load_documents(
        saved(
            "survey.csv", "label,Answer\ngood,We went to Paris in the spring\nbad,We went to Oz by balloon\n"
        )
    )
    assert reading.records == [
        Document("survey-1", "We went to Paris in the spring", extra={"label": "good"}),
        Document("survey-2", "We went to Oz by balloon", extra={"label": "bad"}),
    ]
