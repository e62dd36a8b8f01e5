"""What becomes of a job when workers race, stall, fail or die."""

import threading
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from curatorium.core.errors import Refused, ServiceUnavailable
from curatorium.core.jobs import actions
from curatorium.core.jobs.kinds import Kind, kinds
from curatorium.core.jobs.leases import LEASE, LeaseLost, free_chunks, take, worker_name
from curatorium.core.jobs.models import Chunk, Job, Queue
from curatorium.core.jobs.queries import is_unattended
from curatorium.core.jobs.waiting import wait_for
from curatorium.core.jobs.working import work
from curatorium.core.models import Option
from tests.support.making import work_off

pytestmark = pytest.mark.django_db


class Notes:
    """A kind of job that writes a row for each item, after doing whatever `before` does."""

    def __init__(self):
        self.seen, self.aside, self.before = [], {}, lambda lease: None

    def handle(self, lease):
        self.seen += lease.items
        self.before(lease)
        with lease.checkpoint():
            for item in lease.items:
                Option.objects.create(key=f"note {item}", value=item)

    def set_aside(self, job, items, reason):
        self.aside |= dict.fromkeys(items, reason)

    def start(self, items=None, size=2, **more):
        return actions.start_job("notes", Queue.MODELS, {}, None, items=items, chunk_size=size, **more)

    @property
    def written(self):
        return sorted(Option.objects.filter(key__startswith="note ").values_list("value", flat=True))


@pytest.fixture
def notes(monkeypatch):
    notes = Notes()
    monkeypatch.setitem(kinds(), "notes", Kind(notes.handle, notes.set_aside))
    return notes


def next_lease():
    return take(free_chunks(Queue.MODELS))


def run_out(lease):
    lease.row.update(free_at=timezone.now() - timedelta(seconds=1))


def standing(job):
    job.refresh_from_db()
    return job.state, job.done


def raising(error, on=None):
    def before(lease):
        if on is None or on in lease.items:
            raise error

    return before


def test_a_chunk_is_held_by_one_worker_until_its_lease_runs_out(notes):
    notes.start([1, 2])
    first = next_lease()
    assert next_lease() is None
    run_out(first)
    assert first.renew()
    assert next_lease() is None
    run_out(first)
    assert next_lease().items == [1, 2]
    assert not first.renew()


def test_a_lost_lease_writes_nothing(notes):
    job, stalled = notes.start([1, 2]), next_lease()
    run_out(stalled)
    heir = next_lease()
    work(stalled)
    assert (notes.written, standing(job)) == ([], ("running", 0))
    with pytest.raises(LeaseLost):
        stalled.report(done=99)
    work(heir)
    assert (notes.written, standing(job)) == ([1, 2], ("done", 2))


def test_a_lost_lease_cannot_fail_the_job(notes):
    job, stalled = notes.start([1]), next_lease()
    run_out(stalled)
    heir = next_lease()
    notes.before = raising(Refused("This worker's disk is full."))
    work(stalled)
    assert standing(job) == ("running", 0)
    assert heir.renew()


def test_an_item_that_kills_its_worker_twice_is_set_aside_and_the_job_finishes(notes):
    job, deaths = notes.start([1, 2, 3, 4], size=3), Counter()
    while lease := next_lease():
        if 2 in lease.items and deaths[len(lease.items)] < 2:
            deaths[len(lease.items)] += 1
            actions.forget_worker(worker_name(), crashed=True)
        else:
            work(lease)
    assert (notes.written, standing(job)) == ([1, 3, 4], ("done", 4))
    assert notes.aside == {2: "The worker stopped 2 times while it was on this."}


def test_orderly_shutdowns_do_not_count_as_crashes(notes):
    notes.start([1])
    for _ in range(4):
        assert next_lease()
        actions.forget_worker(worker_name(), crashed=False)
    work_off()
    assert (notes.written, notes.aside) == ([1], {})


def test_an_unexpected_error_costs_only_its_item(notes):
    notes.before = raising(ZeroDivisionError("oops"), on=2)
    job = notes.start([1, 2, 3], size=3)
    work_off()
    assert (notes.written, standing(job)) == ([1, 3], ("done", 3))
    assert notes.aside == {2: "Unexpected ZeroDivisionError: oops"}


@pytest.mark.parametrize("error", [Refused("Permission denied"), OSError(13, "Permission denied")])
def test_trouble_that_is_no_items_fault_stops_the_job_until_it_is_resumed(notes, error):
    notes.before = raising(error, on=3)
    job = notes.start([1, 2, 3, 4, 5])
    work_off()
    assert (standing(job), job.error, notes.aside) == (("failed", 2), "Permission denied", {})
    notes.before = lambda lease: None
    actions.resume(job)
    work_off()
    assert (notes.written, standing(job), job.error) == ([1, 2, 3, 4, 5], ("done", 5), "")


def hurry(job):
    Job.objects.filter(pk=job.pk).update(retry_at=timezone.now())
    actions.end_delays(Job.objects.all())


@pytest.mark.parametrize("error", [ServiceUnavailable("The disk is full."), OSError(28, "No space left")])
def test_an_outage_is_waited_out_ever_longer_and_counts_against_no_item(notes, error):
    notes.before = raising(error, on=3)
    job, waits = notes.start([1, 2, 3, 4, 5]), []
    for _ in range(10):
        work_off()
        actions.end_delays(Job.objects.all())
        assert (standing(job), job.trouble, next_lease()) == (("running", 2), "The disk is full.", None)
        waits.append(round((job.retry_at - job.trouble_at) / LEASE, 1))
        hurry(job)
    assert waits == pytest.approx([0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 12.8, 20, 20], abs=0.15)
    notes.before = lambda lease: None
    work_off()
    assert (notes.written, standing(job), notes.aside, job.delays) == ([1, 2, 3, 4, 5], ("done", 5), {}, 0)


def test_a_job_that_is_paused_during_an_outage_stays_paused(notes):
    notes.before = raising(ServiceUnavailable("It is down."))
    job = notes.start([1])
    work_off()
    actions.stop(job, Job.State.PAUSED)
    assert (job.retry_at, next_lease()) == (None, None)


@pytest.mark.parametrize("by_command", [True, False])
def test_nobody_is_kept_waiting_on_a_server_that_has_never_answered(notes, by_command):
    notes.before = raising(ServiceUnavailable("It is down."))
    job = notes.start(urgent=not by_command)
    wait_for(job, "Noting") if by_command else work_off()
    assert (standing(job), job.error) == (("failed", 0), "It is down.")


@pytest.mark.parametrize(("state", "kept"), [("paused", [1, 2]), ("cancelled", [])])
def test_a_pause_finishes_the_chunk_in_hand_and_a_cancel_drops_it(notes, state, kept):
    job, lease = notes.start([1, 2, 3, 4]), next_lease()
    actions.stop(job, state)
    work(lease)
    work_off()
    assert (notes.written, standing(job)) == (kept, (state, len(kept)))
    actions.resume(job)
    work_off()
    assert (notes.written, standing(job)) == ([1, 2, 3, 4], ("done", 4))


def test_resuming_does_not_hand_out_a_chunk_that_is_still_held(notes):
    job, lease = notes.start([1, 2]), next_lease()
    actions.stop(job, Job.State.PAUSED)
    actions.resume(job)
    assert next_lease() is None
    lease.release()
    assert Chunk.objects.get().attempts == 0


def test_urgent_work_goes_first_and_a_small_job_does_not_wait_for_a_large_one(notes):
    large, small, urgent = notes.start(range(6)), notes.start([9]), notes.start(urgent=True)
    assert [next_lease().job for _ in range(5)] == [urgent, large, small, large, large]


def test_time_left_follows_the_pace_since_the_last_resume(notes):
    job = notes.start(range(40))
    assert job.seconds_left is None
    job.done, job.paced_done, job.paced_from = 20, 10, timezone.now() - timedelta(minutes=100)
    assert job.seconds_left == pytest.approx(200 * 60, rel=0.01)


def test_a_job_is_unattended_again_once_its_worker_has_died(notes):
    job, lease = notes.start([1, 2, 3]), next_lease()
    assert not is_unattended(job)
    run_out(lease)
    assert is_unattended(job)


def test_a_command_does_the_work_itself_and_ctrl_c_pauses_it(notes):
    notes.before = raising(KeyboardInterrupt(), on=3)
    job = notes.start([1, 2, 3, 4])
    with pytest.raises(KeyboardInterrupt):
        wait_for(job, "Noting")
    assert (notes.written, standing(job), Chunk.objects.get().lease) == ([1, 2], ("paused", 2), "")


@pytest.mark.django_db(transaction=True)
def test_workers_run_side_by_side_and_do_nothing_twice(notes):
    together = threading.Barrier(4, timeout=60)
    notes.before = lambda lease: lease.items[0] < 8 and together.wait()
    job = notes.start(range(48))

    def worker():
        work_off()
        connection.close()

    threads = [threading.Thread(target=worker) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(notes.seen) == notes.written == list(range(48))
    assert standing(job) == ("done", 48)
