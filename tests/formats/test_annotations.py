import json

import pytest

from modeling.errors import InputError
from modeling.formats import ReadOptions, load_documents, read_documents
from modeling.formats.marks import SEVERAL
from modeling.records import NIL, Label
from tests.formats.samples import PREFIXES, WEBANNO, annotation, bioc, lines, region, zipped

P2 = Label(("P:2",))


def marked(path, **arguments):
    [document] = read_documents(path, **arguments)
    return list(zip(document.surfaces, [mention.label for mention in document.mentions], strict=True))


def pubtator(id):
    return f"d|t|Oz\nd\t0\t2\tOz\tPlace\t{id}\n"


@pytest.mark.parametrize(
    ("cell", "label"),
    [("-1", NIL), ("", None), ("D1|-1", Label(("D1",))), ("c|SUB|A|7|G", Label(("c|SUB|A|7|G",)))],
)
def test_an_id_may_be_missing_or_say_that_there_is_no_entity(saved, cell, label):
    assert marked(saved("d.txt", pubtator(cell))) == [("Oz", label)]


@pytest.mark.parametrize(
    "content", [pubtator("D1|D2"), pubtator("D1;D2"), "id,text,start,end,entity\nd,Oz,0,2,D1|D2"]
)
def test_several_ids_are_kept_and_the_reading_says_so(saved, content):
    reading = load_documents(saved("d.txt", content))
    assert reading.records[0].mentions[0].label == Label(("D1", "D2"))
    assert reading.notes == (f"{SEVERAL}: 1.",)


@pytest.mark.parametrize(
    ("given", "own"),
    [
        ("MESH:D1", "D1"),
        ("D1", "MESH:D1"),
        ("http://www.wikidata.org/entity/Q90", "Q90"),
        ("wd:Q90", "https://www.wikidata.org/wiki/Q90"),
        ("http://purl.obolibrary.org/obo/CL_007", "CL:007"),
        ("http://en.wikipedia.org/wiki/Besan%C3%A7on_Airport", "Besançon Airport"),
    ],
)
def test_an_id_under_another_prefix_is_explained_and_matched_on_request(saved, given, own):
    path = saved("d.txt", pubtator(given))
    with pytest.raises(InputError, match=f'line 2: .*the knowledge base has "{own}".*--match-ids'):
        read_documents(path, known={own})
    assert marked(path, known={own}, options=ReadOptions(match_ids=True)) == [("Oz", Label((own,)))]


@pytest.mark.parametrize(("given", "known"), [("GO:007", {"CL:007"}), ("D1", {"a:D1", "b:D1"})])
def test_a_doubtful_match_is_not_made(saved, given, known):
    with pytest.raises(InputError, match="has no such id"):
        read_documents(saved("d.txt", pubtator(given)), known=known, options=ReadOptions(match_ids=True))


@pytest.mark.parametrize(("choice", "label"), [("nil", NIL), ("unlabelled", None)])
def test_the_user_chooses_what_becomes_of_unknown_ids(saved, choice, label):
    path = saved("d.txt", pubtator("D9"))
    assert marked(path, known={"D1"}, options=ReadOptions(unknown_ids=choice)) == [("Oz", label)]


def test_a_label_follows_a_merged_id(saved):
    [document] = load_documents(saved("d.txt", pubtator("P:0")), known={"P:2"}, merged={"P:0": "P:2"}).records
    assert document.mentions[0].label == P2


def test_a_file_with_nothing_marked_is_left_for_detection(saved):
    assert read_documents(saved("d.txt", "d|t|Oz\nd|a|\n"))[0].mentions is None
    assert read_documents(saved("d.txt", pubtator("D1") + "\ne|t|Ur\n"))[1].mentions == ()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "bytes.json",
            bioc(
                {"offset": 0, "text": "é"},
                {"offset": 3, "text": "𝒜 Oz", "annotations": [annotation("Oz", (8, 2))]},
            ),
        ),
        (
            "far.json",
            bioc(
                {
                    "offset": 10**12,
                    "sentences": [
                        {"offset": 10**12, "text": "𝒜 Oz", "annotations": [annotation("Oz", (10**12 + 2, 2))]}
                    ],
                }
            ),
        ),
        (
            "studio.json",
            json.dumps([{"data": {"body": "𝒜 Oz"}, "annotations": [{"result": region(3, 5, "Oz", "P:2")}]}]),
        ),
        (
            "d.tsv",
            f"{WEBANNO}#Text=𝒜\n1-1\t0-2\t𝒜\t_\t_\n\n#Text=𝒜 Oz\n2-1\t3-5\t𝒜\t_\t_\n2-2\t6-8\tOz\tP:2\t*\n",
        ),
        (
            "d.ttl",
            PREFIXES + ':d nif:isString "𝒜 Oz". :m nif:referenceContext :d; nif:anchorOf "Oz";'
            " nif:beginIndex 3; nif:endIndex 5; its:taIdentRef :2 .",
        ),
        ("crlf.zip", zipped({"d.txt": "a\r\nOz", "d.ann": "T1\tPlace 2 4\tOz \r\nN1\tReference T1 P:2\r\n"})),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_each_tools_way_of_counting_gives_code_points(saved, name, content):
    assert marked(saved(name, content)) == [("Oz", P2)]


def test_brat_reads_gaps_and_the_bionlp_dialect_from_files_side_by_side(saved):
    saved("d.a1", "T1\tTitle 0 13\tB and T cells\nT2\tCell 0 1;8 13\tB cells\n")
    saved("d.a2", "N1\tCells Annotation:T2 Referent:P:2\n")
    assert marked(saved("d.txt", "B and T cells")) == [("B and T cells", P2)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tCell 1 3\tOz", 'cover "z ", not "Oz"'),
        ("T2\tCell 0 1;3 5\tO Oz", 'cover "O Ur", not "O Oz"'),
        ("N1\tReference T9 P:2", 'refers to "T9"'),
        ("T1\tPlace 3 5\tUr", "duplicate of line 1"),
    ],
)
def test_a_fault_in_brat_names_the_annotation_file_and_line(saved, line, cause):
    with pytest.raises(InputError, match=rf"d\.zip, d\.ann, line 2: .*{cause}"):
        read_documents(saved("d.zip", zipped({"d.txt": "Oz Ur", "d.ann": f"T1\tPlace 0 2\tOz\n{line}"})))


def test_webanno_joins_tokens_and_tells_stacked_spans_apart(saved):
    rows = "#Text=New York\\_1\n1-1\t0-3\tNew\tP:2[1]\tLOC[1]\n"
    rows += "1-2\t4-10\tYork\\_1\tP:2[1]|a\\|b[2]\tLOC[1]|*[2]\n"
    assert marked(saved("d.tsv", WEBANNO + rows)) == [("New York_1", P2), ("York_1", Label(("a|b",)))]


def test_webanno_files_that_were_joined_are_refused(saved):
    document = f"{WEBANNO}#Text=Oz\n1-1\t0-2\tOz\tP:2\t*\n"
    with pytest.raises(InputError, match="line 7: a layer is declared below tokens"):
        read_documents(saved("d.tsv", document * 2))


def test_aida_uses_the_id_that_the_knowledge_base_has(saved):
    rows = "-DOCSTART- (1 a)\nNew\tB\tNew York\tNY\thttp://w/NY\t645\n"
    rows += "York\tI\tNew York\tNY\n\nOz\tB\tOz\t--NME--\n"
    path = saved("d.tsv", rows)
    assert marked(path, known={"645"}) == [("New York", Label(("645",))), ("Oz", NIL)]
    assert read_documents(path)[0].text == "New York\nOz"


def test_prodigys_tasks_on_one_text_are_one_document(saved):
    def task(start, choice, answer="accept"):
        spans = [{"start": start, "end": start + 1}]
        return {"text": "abcde", "spans": spans, "options": [], "accept": [choice], "answer": answer}

    tasks = task(0, "P:2"), task(0, "P:2"), task(1, "P:2", "ignore"), task(2, "NIL_ambiguous"), task(3, "NIL")
    path = saved("d.jsonl", lines(*tasks, task(4, "P:1"), task(4, "P:2")))
    assert marked(path) == [("a", P2), ("b", None), ("c", None), ("d", NIL), ("e", None)]


def test_a_type_is_not_taken_for_an_entity(saved):
    path = saved(
        "d.jsonl", lines({"text": "Oz", "entities": [{"start_offset": 0, "end_offset": 2, "label": "LOC"}]})
    )
    [document] = read_documents(path, known={"P:2"})
    assert [(mention.label, mention.extra) for mention in document.mentions] == [(None, {"type": "LOC"})]
