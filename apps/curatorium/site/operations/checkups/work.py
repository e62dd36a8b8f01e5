"""The broker and the workers."""

import tempfile
from collections.abc import Iterator

from django.conf import settings

from curatorium.site.operations.checkups import Finding, failed, gist, ok, warning
from curatorium.site.operations.queries import queue_states


def broker() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        folder = settings.CURATORIUM_HOME / "broker"
        try:
            folder.mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            yield failed(f"{folder} cannot be written: {error.strerror}.", "Let this user write there.")
        else:
            yield ok(f"Messages go through {folder}.")
        return
    import redis  # slow to import

    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=3, socket_timeout=3) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        yield failed(
            f"Redis does not answer: {gist(error)}.",
            "Start Redis, and check that REDIS_URL looks like redis://host:6379/0.",
        )
    else:
        yield ok("Redis answers.")


def workers() -> Iterator[Finding]:
    for queue in queue_states():
        mend = f"Run `curatorium worker --queue {queue.name}`, or `curatorium serve`, which starts one."
        if queue.workers:
            yield ok(f"Workers on the {queue.name} queue: {queue.workers}.")
        elif queue.waiting and not queue.in_hand:
            yield failed(f"Work is waiting on the {queue.name} queue, and no worker is up.", mend)
        else:
            yield warning(f"No worker serves the {queue.name} queue, so pages cannot start its work.", mend)
