"""The site's settings in a temporary home, on SQLite unless TEST_ON_POSTGRES is set."""

import atexit
import os
import shutil
import tempfile

ON_POSTGRES = os.environ.get("TEST_ON_POSTGRES") == "true"
_home = tempfile.mkdtemp(prefix="curatorium-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(
    CURATORIUM_HOME=_home,
    CURATORIUM_URL="",
    CURATORIUM_S3_URL="",
    CURATORIUM_PASSWORDS="",
    **{f"CURATORIUM_OIDC_{name}": "" for name in ("ISSUER", "CLIENT_ID", "GROUPS")},
    DATABASE_URL=os.environ["TEST_DATABASE_URL"] if ON_POSTGRES else "",
    REDIS_URL=os.environ.get("TEST_REDIS_URL", "") if ON_POSTGRES else "",
    DJANGO_ALLOW_ASYNC_UNSAFE="true",  # Playwright runs an event loop in the test's thread
    OMP_WAIT_POLICY="PASSIVE",  # torch's spinning threads starve the other processes of a test
)

from curatorium.site.settings import *  # noqa: E402, F403
from curatorium.site.settings import DATABASES  # noqa: E402

# A file, since threads cannot share a database that is in memory.
DATABASES["default"]["TEST"] = {"NAME": f"test_{os.getpid()}" if ON_POSTGRES else f"{_home}/test.sqlite3"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
