import re

import pytest
from django.contrib.staticfiles.finders import find
from django.urls import reverse
from django.views.defaults import server_error

from annotator.web.urls import project_patterns
from annotator.web.wording import WORDS
from modeling.evaluation.metrics import METRICS
from modeling.settings import ALL_MODELS, COMPLETIONS, DEBIASING, STRATEGIES


@pytest.fixture
def pages(visit_as, project):
    project.name = project.encoder = '"><b>R&amp;D</b>'
    project.save()
    admin = visit_as("site-admin")
    addresses = [reverse(pattern.name, args=[project.pk]) for pattern in project_patterns]
    addresses += map(reverse, ["projects", "new-project", "account", "accounts", "forgotten-password"])
    return {address: admin.get(address, follow=True).text for address in addresses}


def test_markup_in_a_name_stays_text(pages):
    assert "&quot;&gt;&lt;b&gt;R&amp;amp;D&lt;/b&gt;" in pages["/"]
    assert [address for address, page in pages.items() if "<b>" in page] == []


def test_pages_hold_no_inline_script_or_style(pages):
    inline = re.compile(r"<script(?![^>]* src=)|<style|\s(style|on[a-z]+)=")
    assert [address for address, page in pages.items() if inline.search(page)] == []


def test_pages_load_only_files_that_tightlink_ships(pages):
    loaded = re.findall(r'<(?:script|link|img) [^>]*(?:src|href)="([^"]+)"', "".join(pages.values()))
    assert loaded
    assert [url for url in loaded if not url.startswith("/static/") or not find(url[len("/static/") :])] == []


def test_the_error_page_needs_no_database(rf):
    assert "Something went wrong" in server_error(rf.get("/")).text


def test_every_method_and_metric_has_plain_words():
    assert set(WORDS) == {*STRATEGIES, *ALL_MODELS, *COMPLETIONS, *DEBIASING, *METRICS}
