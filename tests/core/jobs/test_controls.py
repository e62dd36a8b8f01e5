from types import SimpleNamespace

import pytest
from django.core.exceptions import PermissionDenied

from curatorium.core.errors import Refused
from curatorium.core.jobs.actions import start_job
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Job, Queue
from tests.support.making import make_user


class Controls(JobControls):
    allowed = ("pause", "resume", "cancel", "retry")

    def before_restart(self):
        self.owner.restarts += 1

    def take_failures(self):
        return self.owner.failures


@pytest.fixture
def owner(db):
    return SimpleNamespace(
        job=start_job("test", Queue.MODELS, {}, None, items=[1, 2]), restarts=0, failures=[]
    )


def test_the_buttons_follow_the_state(owner, curator):
    controls = Controls(owner, curator)
    assert [*JobControls(owner, curator).buttons()] == ["pause"]
    for action, state, buttons in [
        ("pause", "paused", ["resume", "cancel"]),
        ("resume", "running", ["pause", "cancel"]),
        ("cancel", "cancelled", ["resume"]),
    ]:
        controls.apply(action)
        assert (Job.objects.get().state, [*controls.buttons()]) == (state, buttons)
    assert owner.restarts == 0


def test_a_job_that_failed_meanwhile_is_restarted(owner):
    Job.objects.update(state="failed")
    Controls(owner, None).resume()
    assert (Job.objects.get().state, owner.restarts) == ("running", 1)


def test_only_the_failures_of_a_finished_job_are_retried(owner):
    controls = Controls(owner, None)
    with pytest.raises(Refused, match="once it has run to its end"):
        controls.retry()
    owner.job.chunks.all().delete()
    Job.objects.update(state="done", done=2, failed=1)
    with pytest.raises(Refused, match="no failure"):
        controls.retry()
    assert [*controls.buttons()] == ["retry"]
    owner.failures = [2]
    controls.retry()
    job = Job.objects.get()
    assert (job.state, job.done, job.chunks.get().items, owner.restarts) == ("running", 1, [2], 1)


def test_what_is_not_allowed_changes_nothing(owner, curator):
    viewers = Controls(owner, make_user("viewer"))
    assert viewers.buttons() == {}
    with pytest.raises(PermissionDenied):
        viewers.apply("pause")
    for action in ("cancel", "locked_job", ""):
        with pytest.raises(Refused, match="only be told to pause, resume"):
            JobControls(owner, curator).apply(action)
    assert Job.objects.get().is_running
