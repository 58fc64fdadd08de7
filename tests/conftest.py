import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def embedding_cache(tmp_path_factory):
    """One cache for the whole run, servers included, and never the user's own."""
    folder = tmp_path_factory.mktemp("embeddings")
    os.environ["TIGHTLINK_CACHE_DIR"] = str(folder)
    return folder
