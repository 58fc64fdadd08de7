import re

import pytest
from playwright.sync_api import expect

from tests.app.sample import ENTITIES, documents
from tests.browser.steps import click, document


@pytest.mark.slow
def test_an_admin_goes_from_the_forecast_to_an_error_its_explanation_and_a_comparison(make_project, open_as):
    tests = [test | {"role": "test"} for test in documents(24, "test", labelled=True)]
    odd = document("odd", "The [Typhoon] <b>took off</b> from runway.", entity="sub") | {"role": "test"}
    project = make_project(ENTITIES, [*documents(60, labelled=True), *tests, odd])

    page = open_as("admin", project, "dashboard")
    page.get_by_label("Goal").fill("60")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("The goal is reached")
    page.reload()
    expect(page.locator("#to-goal")).to_have_text("60% is reached")
    expect(page.locator("#model-rows")).to_contain_text("Recommended")

    click(page, "Insights", "link")
    expect(page.locator("#suggested")).to_have_text("None needed")
    expect(page.locator("#tradeoff")).to_contain_text("100% of mentions and gets 96% right")
    page.get_by_role("slider").press("End")
    expect(page.locator("#tradeoff")).to_contain_text("Above 0.99")

    expect(page.locator("#examples li")).to_contain_text("<b>took off</b>")
    page.get_by_role("button", name="Why?").click()
    expect(page.locator("#answer")).to_contain_text("Eurofighter Typhoon")
    expect(page.locator("#evidence-head")).to_contain_text("Typhoon class")
    expect(page.locator("#word-pairs")).to_contain_text(re.compile("(runway|took) with (fighter|aircraft)"))
    expect(page.locator(".heatmap")).to_have_count(2)

    page.get_by_label("Up to how many labels").fill("10")
    click(page, "Compare")
    expect(page.locator("#standings tr")).to_have_count(2)
    expect(page.locator("#comparison-chart canvas")).to_be_visible()
