"""Django's settings for tests and checks, in a temporary data folder and never the user's own."""

import atexit
import os
import shutil
import tempfile

os.environ["TIGHTLINK_DATA_DIR"] = tempfile.mkdtemp(prefix="tightlink-tests-")
atexit.register(shutil.rmtree, os.environ["TIGHTLINK_DATA_DIR"], ignore_errors=True)
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, not memory, so that threads lock each other out as they do in use.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
