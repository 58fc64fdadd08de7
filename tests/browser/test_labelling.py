import pytest
from playwright.sync_api import expect

from tests.browser.steps import MEMBER, click, document, exported_labels, key_for, read_mention, sign_in

ENTITIES = [
    {"id": "city", "name": "Paris", "description": "The capital of France"},
    {"id": "prince", "name": "Paris", "description": "A prince of Troy"},
]
DOCUMENTS = [document(f"d{day}", f"On day {day} they spoke of [Paris].") for day in range(4)]


@pytest.fixture
def project(make_project):
    return make_project(ENTITIES, DOCUMENTS)


@pytest.fixture
def page(open_as, project):
    return open_as("expert", project, "label")


def entities_stored(server, project):
    return {id: mention["entity"] for id, mention in exported_labels(server, project).items()}


def test_an_answer_given_offline_is_saved_when_the_network_returns(server, project, page):
    shown = read_mention(page)
    page.context.set_offline(True)
    page.keyboard.press(key_for(page, "city"))
    expect(page.locator("#save-state")).to_have_text("Not saved yet")
    page.keyboard.press("n")
    assert entities_stored(server, project) == {}

    page.context.set_offline(False)
    assert read_mention(page) != shown
    expect(page.locator("#save-state")).to_have_text("Saved")
    expect(page.locator("#problem")).to_be_hidden()
    assert entities_stored(server, project) == {shown: "city"}


def test_an_answer_outlives_an_expired_sign_in(server, project, page):
    shown = read_mention(page)
    page.context.clear_cookies()
    page.keyboard.press(key_for(page, "prince"))
    expect(page.locator("#save-state")).to_have_text("Not saved yet")

    click(page, "Sign in again", "link")
    sign_in(page, MEMBER)
    assert read_mention(page) != shown
    assert entities_stored(server, project) == {shown: "prince"}


def test_a_held_or_doubled_key_answers_one_mention(server, project, page):
    first = read_mention(page)
    key = key_for(page, "city")
    page.keyboard.down(key)
    second = read_mention(page)
    page.keyboard.down(key)
    page.keyboard.up(key)
    assert read_mention(page) == second

    # With the page's clock stopped, the second press comes at the very moment that the next mention appears.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.keyboard.press(key)
    expect(page.locator("#source")).not_to_have_text(second)
    page.keyboard.press(key)
    page.clock.resume()
    read_mention(page)
    assert entities_stored(server, project) == {first: "city", second: "city"}


def test_keys_do_not_answer_while_searching_or_reading_the_help(server, project, page):
    read_mention(page)
    page.keyboard.type("/nxs1")
    expect(page.get_by_role("combobox")).to_have_value("nxs1")
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("n")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+x")
    read_mention(page)
    assert entities_stored(server, project) == {}


def test_users_text_stays_text(server, make_project, open_as):
    name = "<b>Paris</b> &amp; =SUM(A1)"
    entity = {"id": "<i>007", "name": name, "description": "<img src=x> باريس", "types": ["<u>"]}
    text = document("<s>d", "👩‍🔬 met 𝒜da\r\nin <b>\r\n[Paris] 巴黎", candidates=[{"id": "<i>007"}])
    project = make_project([entity], [text])
    page = open_as("expert", project, "label")

    assert read_mention(page) == "<s>d"
    assert page.locator("#passage").text_content() == text["text"]
    assert page.locator("#passage mark").text_content() == "Paris"
    expect(page.locator("#candidates strong")).to_have_text(name)
    page.keyboard.type("/paris")
    expect(page.get_by_role("option")).to_contain_text(name)
    expect(page.locator("main").locator("b, i, u, s, img")).to_have_count(0)

    page.get_by_role("option").first.click()
    expect(page.locator("#save-state")).to_have_text("Saved")
    expect(page.locator("#last-answer")).to_contain_text(name)
    mention = exported_labels(server, project)["<s>d"]
    assert (text["text"][mention["start"] : mention["end"]], mention["entity"]) == ("Paris", "<i>007")


def test_a_mention_without_candidates_is_offered(server, make_project, open_as):
    project = make_project(ENTITIES, [document("d", "They spoke of [Zzyzx].", candidates=[])])
    page = open_as("expert", project, "label")
    read_mention(page)
    expect(page.locator("#no-candidates")).to_be_visible()
    page.keyboard.type("nn")
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    assert entities_stored(server, project) == {"d": None}


def test_one_key_shows_a_long_description_in_full(make_project, open_as):
    entity = ENTITIES[0] | {"description": "Large French city. " * 100 + "End"}
    page = open_as("expert", make_project([entity, ENTITIES[1]], DOCUMENTS[:1]), "label")
    read_mention(page)
    description = page.locator("[data-entity=city] .description")
    is_cut = "node => node.scrollHeight > node.clientHeight"
    assert description.evaluate(is_cut)
    page.keyboard.press("i")
    assert not description.evaluate(is_cut)
    assert description.inner_text() == entity["description"]


def test_an_expert_is_told_to_wait_while_another_holds_the_last_mention(server, make_project, open_as):
    project = make_project(ENTITIES, DOCUMENTS[:1])
    held = server.next_assignment(project)
    page = open_as("expert", project, "label")
    expect(page.get_by_role("heading", name="Waiting for other experts")).to_be_visible()
    server.api.put(f"assignments/{held['id']}/answer/", json={"kind": "nil"}).raise_for_status()
    expect(page.get_by_role("heading", name="All done")).to_be_visible()


@pytest.mark.slow
def test_odd_text_is_an_ordinary_search(page):
    read_mention(page)
    for text in "PÁRISS", '"(paris', "p", "paris " + "巴黎" * 1000:
        page.keyboard.press("/")
        page.keyboard.insert_text(text)
        page.keyboard.press("ArrowDown")
        expect(page.get_by_role("option", selected=True)).to_contain_text("Paris")
        page.keyboard.press("Escape")
