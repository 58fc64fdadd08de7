import pytest
from playwright.sync_api import expect

from tests.app.sample import ENTITIES, documents
from tests.browser.steps import click


@pytest.mark.slow
def test_a_fine_tuning_adds_its_curves_for_all_overshadowed_and_common_mentions(make_project, open_as):
    """The prior always chooses the jet, so the submarine's five mentions are the overshadowed ones."""
    priors = {"candidates": [{"id": "jet", "prior": 0.9}, {"id": "sub", "prior": 0.1}]}
    tests = [
        test | {"role": "test", "mentions": [test["mentions"][0] | priors]}
        for test in documents(11, "test", labelled=True)
    ]
    page = open_as("admin", make_project(ENTITIES, [*documents(24, labelled=True), *tests]), "dashboard")
    click(page, "Fine-tune now")
    expect(page.locator("#loss canvas")).to_be_visible()

    for mentions, count in {"All mentions": 11, "Less obvious": 5, "Obvious": 6}.items():
        page.locator("#metrics").get_by_text(mentions, exact=True).click()
        for model in "refined", "combined":
            expect(page.locator("#points tr", has_text=model).locator("td").last).to_have_text(str(count))
        expect(page.locator("#chart .legend li")).to_contain_text(["Live", "Fine-tuned", "Combined"])

    expect(page.locator("#model-rows tr")).to_have_count(3)
    click(page, "Download a linker", role="link")
    expect(page.locator("#models label:has(:checked) .badge")).to_be_visible()
