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
