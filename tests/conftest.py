import math
import os

import pytest

# Test files run side by side, and torch crawls when its threads outnumber the free cores.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session", autouse=True)
def embedding_cache(tmp_path_factory):
    """One cache for each test process, servers included, and never the user's own."""
    folder = tmp_path_factory.mktemp("embeddings")
    os.environ["TIGHTLINK_CACHE_DIR"] = str(folder)
    return folder


@pytest.fixture(scope="session", autouse=True)
def no_timed_tidying():
    """Once any test imports the WSGI entry point, a request could end with a query that no test expects."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("annotator.kb.indexes._next_tidying", math.inf)
        yield


def _fail_if_skipped(report):
    """CI has everything but a GPU, so any other skip there is a test that has silently stopped running."""
    if os.environ.get("TIGHTLINK_TEST_NO_SKIPS") and report.skipped and "no GPU" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"CI may not skip this: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
