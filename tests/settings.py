"""Django's settings for tests and checks, in a temporary data folder and never the user's own.

The database is SQLite, or PostgreSQL under `.ci/with-servers`.
"""

import atexit
import os
import shutil
import tempfile

from tests.servers import PROVIDED, environment_of

os.environ["TIGHTLINK_DATA_DIR"] = tempfile.mkdtemp(prefix="tightlink-tests-")
atexit.register(shutil.rmtree, os.environ["TIGHTLINK_DATA_DIR"], ignore_errors=True)
os.environ.update(environment_of(os.environ["TIGHTLINK_DATA_DIR"]))

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATA_DIR, DATABASES  # noqa: E402

# A command that a test starts must not inherit this process's database.
del os.environ["DATABASE_URL"], os.environ["REDIS_URL"]

if not PROVIDED:
    # A file, not memory, so that threads lock each other out as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
