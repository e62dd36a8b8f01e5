"""What is stored, or crosses a redirect, still reaches each reader in their language."""

import pytest
from django.utils import translation

from curatorium.core.jobs import actions
from curatorium.core.jobs.models import Job, Queue
from curatorium.core.translation import Message, translated

pytestmark = pytest.mark.any_database


@pytest.fixture
def marked(monkeypatch):
    monkeypatch.setattr(translation, "gettext", lambda text: f"«{text}»")


def test_flash_messages_the_log_and_a_jobs_error_are_translated_when_shown(marked, client, admin, curator):
    client.force_login(admin)
    page = client.post(f"/people/{curator.pk}/", {"role": "viewer", "is_active": "on"}, follow=True)
    assert f"«Saved what {curator} may do.»" in page.text
    assert "«Viewer» · «no collection»" in client.get("/log/").text
    job = actions.start_job("export", Queue.FILES, {}, admin)
    actions.stop(job, Job.State.FAILED, Message("The disk is full."))
    assert "«The disk is full.»" in client.get("/status/").text and job.error == "The disk is full."
    client.force_login(curator)
    assert "«The «viewer» role may not administer.»" in client.get("/log/").text


def test_each_line_of_a_warning_stays_a_message_as_others_come_and_go(marked, admin):
    job = actions.start_job("export", Queue.FILES, {}, admin)
    for line, replacing in [
        ("Plain,\n100%", ""),
        (Message("One left."), "One"),
        (Message("Two."), ""),
        ("", "One"),
    ]:
        actions.warn(job.pk, line, replacing)
    job.refresh_from_db()
    assert job.warning == "Plain, 100%\nTwo." and "«Two.»" in translated(job.warning)
