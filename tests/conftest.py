import gc
import os
import re

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.support.fixtures",
    "tests.support.browser",
    "tests.support.processes",
    "tests.support.provider",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """Or the collector walks Django and torch again and again, for a tenth of the time."""
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


def fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip when CI=true. {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


def is_database_sensitive(item):
    """Browser tests are about the page. The requests that they make have tests of their own."""
    fixtures = set(item.fixturenames)
    if "chromium" in fixtures or item.get_closest_marker("any_database"):
        return False
    return bool(
        fixtures & {"db", "transactional_db", "installation", "empty_installation"}
        or item.get_closest_marker("django_db")
    )


def alike_cases(items):
    """A test's cases after its first send the same queries, unless they hold text that is not plain ASCII."""
    seen = set()
    for item in items:
        test, case = item.nodeid.partition("[")[0], ascii(item.callspec.params) if "[" in item.nodeid else ""
        if test in seen and not item.get_closest_marker("every_case") and not re.search(r"\\[xuU]", case):
            yield item
        seen.add(test)


def pytest_collection_modifyitems(config, items):
    """On PostgreSQL, repeat only the tests whose result may depend on the database."""
    if os.environ.get("TEST_ON_POSTGRES") == "true":
        others = {item for item in items if not is_database_sensitive(item)}
        others.update(one for one in alike_cases(items) if not one.get_closest_marker("as_deployed"))
    elif os.environ.get("TEST_DATABASE_URL"):
        others = {
            one for one in items if one.get_closest_marker("as_deployed") and is_database_sensitive(one)
        }
    else:
        return
    config.hook.pytest_deselected(items=list(others))
    items[:] = [item for item in items if item not in others]
