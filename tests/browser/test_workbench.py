"""What an expert can do beyond choosing a candidate, by keyboard unless the mouse is the point."""

import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    PASSWORD,
    click,
    document,
    exported_documents,
    key_for,
    open_reader,
    press,
    read_mention,
)
from tests.live import wait_until

ENTITIES = [
    {"id": "breast", "name": "Breast cancer", "aliases": ["cancer"], "description": "A tumour of the breast"},
    {
        "id": "ovarian",
        "name": "Ovarian cancer",
        "aliases": ["cancer"],
        "description": "A tumour of the ovary",
    },
    {"id": "paris", "name": "Paris"},
    {"id": "bj", "name": "北京"},
]
SELECT_LAST_WORD = """node => {
  const text = node.lastChild;
  getSelection().setBaseAndExtent(text, text.length - 5, text, text.length);
}"""


@pytest.fixture
def label(server, make_project, open_as):
    """Opens a project of these documents, and gives its page and a function that lists its labels."""

    def label(*documents, **settings):
        project = make_project(ENTITIES, documents, **settings)
        page = open_as("expert", project, "label")
        read_mention(page)

        def labels():
            expect(page.locator("#save-state")).to_have_text("Saved")
            return [
                (d["text"][m["start"] : m["end"]], m.get("entities", m.get("entity")))
                for d in exported_documents(server, project)
                for m in d["mentions"]
                if m.keys() & {"entity", "entities"}
            ]

        return page, labels

    return label


def choose(page, entity):
    expect(page.get_by_role("dialog")).to_have_count(0)
    read_mention(page)
    page.keyboard.press(key_for(page, entity))


def test_a_span_is_widened_and_given_two_entities(label):
    page, labels = label(document("d", "👩‍🔬 a\r\nb\r\nbreast and ovarian [cancer] spread"))
    expect(page.locator("#candidates .alias").first).to_have_text("also “cancer”")
    assert sorted(page.locator("#candidates .telling").all_inner_texts()) == ["breast", "ovary"]
    open_reader(page, "e")
    press(page, "[", "[", "[", "[", "]", "Shift+ArrowRight", "Shift+ArrowLeft", "Enter")
    expect(page.locator("#passage mark")).to_have_text("breast and ovarian cancer")
    press(page, "a", key_for(page, "breast"), key_for(page, "ovarian"), "Enter")
    assert labels() == [("breast and ovarian cancer", ["breast", "ovarian"])]


def test_a_missed_mention_selected_with_the_mouse_keeps_its_code_points(label):
    page, labels = label(document("d", "👩‍🔬 met\r\n[𝒜da] in Paris"))
    page.locator("#passage").evaluate(SELECT_LAST_WORD)
    open_reader(page, "m")
    press(page, "Enter")
    choose(page, "paris")
    expect(page.locator("#passage mark")).to_have_text("𝒜da")
    assert labels() == [("Paris", "paris")]


@pytest.mark.slow
def test_a_mention_is_found_and_marked_at_the_far_end_of_two_megabytes(label, tmp_path):
    text = "[Paris] " + "مرحبا بالعالم and so on.\r\n" * 60_000 + "我在北京市工作"
    page, labels = label(document("d", text), encoder=str(tmp_path / "none"))
    open_reader(page, "d")
    press(page, "m", "Enter")
    expect(page.locator("#reader-note")).to_contain_text("already a mention")
    page.keyboard.type("/北京市\n")
    press(page, "l", "Shift+ArrowLeft", "Enter")
    choose(page, "bj")
    assert labels() == [("北京", "bj")]


@pytest.mark.slow
def test_nested_mentions_are_each_shown_with_their_own_span(label):
    spans = [{"start": 0, "end": 13}, {"start": 7, "end": 13}]
    page, labels = label({"id": "d", "text": "breast cancer", "mentions": spans})
    shown = set()
    for _ in spans:
        read_mention(page)
        shown.add(page.locator("#passage mark").inner_text())
        choose(page, "breast")
    assert shown == {"breast cancer", "cancer"} == {words for words, _ in labels()}


def test_the_nearest_results_come_before_not_in_the_knowledge_base(label):
    page, labels = label(document("d", "To [Pariss].", candidates=[{"id": "bj"}]))
    press(page, "n")
    expect(page.locator("#nearest-list li").first).to_contain_text("Paris")
    press(page, "1")
    assert labels() == [("Pariss", "paris")]


@pytest.mark.slow
def test_an_answer_is_corrected_from_the_history_after_the_ending(label):
    page, labels = label(document("d", "Of [cancer]."))
    choose(page, "breast")
    expect(page.locator("#achievement")).to_contain_text("1answer")
    press(page, "h")
    expect(page.locator("#history-list")).to_contain_text("Breast cancer")
    press(page, "1")
    choose(page, "ovarian")
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    assert labels() == [("cancer", "ovarian")]
    expect(page.locator("#budget-text")).to_have_text("1 of 10 answers given")


@pytest.mark.slow
def test_an_admin_settles_a_flag_and_accepts_a_proposal(label, open_as):
    page, labels = label(document("d", "Of lung [cancer]."))
    page.keyboard.type("fWhich <b>organ?\n")
    expect(page.locator("#remarks")).to_contain_text("Which <b>organ?")
    page.keyboard.type("pOf the lung\n")
    ((_, proposed),) = labels()

    admin = open_as("admin", page.url.split("/")[-3], "review")
    expect(admin.locator("#queue")).to_contain_text("Which <b>organ?")
    admin.get_by_label("Name", exact=True).fill("Lung cancer")
    click(admin, "Accept")
    expect(admin.locator("#queue strong").first).to_have_text("Lung cancer")
    click(admin, "Use this")
    expect(admin.locator("#empty-queue")).to_be_visible()
    assert labels() == [("cancer", proposed)]

    click(admin, "History", "link")
    admin.get_by_text("Change the label").click()
    click(admin, "Not in the knowledge base")
    expect(admin.locator(".events li")).to_have_count(3)
    assert labels() == [("cancer", None)]

    admin.get_by_text("Change the label").click()
    admin.get_by_label("Words of the mention").fill("skin cancer")
    click(admin, "Keep the label, on these words")
    expect(admin.locator("input:invalid")).to_have_count(1)
    admin.get_by_label("Words of the mention").fill("lung cancer")
    admin.get_by_label("It names several entities").check()
    for entity in "breast", "ovarian":
        admin.locator(f"[data-entity={entity}]").click()
    click(admin, "Use Breast cancer + Ovarian cancer")
    expect(admin.locator(".events li")).to_have_count(4)
    assert labels() == [("lung cancer", ["breast", "ovarian"])]


@pytest.mark.slow
def test_a_link_leads_through_the_guidelines_to_the_first_mention(make_project, open_as, new_page):
    project = make_project(ENTITIES, [document("d", "To [Paris].")], guidelines="Be **careful**.")
    admin = open_as("admin", project, "members")
    admin.get_by_label("Their share of the answers").fill("1")
    click(admin, "Make a link")
    expect(admin.locator("#link")).to_be_visible()
    link = admin.locator("#link").inner_text()

    page = new_page()
    page.goto(link)
    page.get_by_label("Username").fill("invited")
    for field in page.get_by_label("Password").all():
        field.fill(PASSWORD)
    press(page, "Enter")
    expect(page.get_by_role("dialog").locator("strong")).to_have_text("careful")
    press(page, "Enter")
    read_mention(page)
    expect(page.locator("#budget-text")).to_have_text("0 of 1 answer given")
    page.reload()
    read_mention(page)
    press(page, "g")
    expect(page.get_by_role("dialog")).to_contain_text("Be careful.")
    assert page.goto(link).status == 410


@pytest.mark.slow
def test_candidates_stay_in_place_through_a_retrain_and_a_second_tab_spends_nothing(server, label):
    page, labels = label(*(document(f"d{n}", f"Case {n} of [cancer].") for n in range(3)), retrain_every=1)
    project = page.url.split("/")[-3]
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    assert read_mention(other_tab) == read_mention(page)
    choose(page, "ovarian")
    choose(other_tab, "ovarian")
    assert labels() == [("cancer", "ovarian")]

    read_mention(page)
    before = page.locator("#candidates").inner_text()
    wait_until(lambda: any(v["labels"] for v in server.api.get(f"projects/{project}/versions/").json()))
    page.reload()
    read_mention(page)
    assert page.locator("#candidates").inner_text() == before
    assert server.api.get(f"projects/{project}/").json()["spent"] == 1
