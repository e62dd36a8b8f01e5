"""The Celery app. A message only tells a worker to look in the database, so losing one loses nothing."""

import hashlib
import logging
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

TASK = "curatorium.work"
log = logging.getLogger(__name__)


@cache
def celery_app() -> Any:
    from celery import Celery  # slow to import, and most commands send nothing

    app = Celery("curatorium", fixups=[])
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        **(_redis() if settings.REDIS_URL else _filesystem()),
    )
    return app


def _redis() -> dict[str, Any]:
    # Sites that share a Redis must not take each other's messages.
    site = hashlib.sha256(str(settings.DATABASES["default"]["NAME"]).encode()).hexdigest()[:12]
    impatient = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}  # a page may be waiting
    options = {"global_keyprefix": f"curatorium:{site}:", **impatient}
    return {"broker_url": settings.REDIS_URL, "broker_transport_options": options}


def _filesystem() -> dict[str, Any]:
    folder = Path(settings.CURATORIUM_HOME, "broker")
    folder.mkdir(exist_ok=True)
    options = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(folder))
    return {
        "broker_url": "filesystem://localhost",
        "broker_transport": "curatorium.core.jobs.filesystem_transport:Transport",
        "broker_transport_options": {**options, "polling_interval": 0.1},
    }


def nudge(queue: str, times: int = 1) -> None:
    try:
        for _ in range(times):
            celery_app().send_task(TASK, args=[queue], queue=queue)
    except Exception as error:
        log.warning("The broker took no message (%s). Workers will find the work themselves.", error)
