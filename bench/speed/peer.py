"""Label Studio's stock server on PostgreSQL, with its call-outs off, through its API alone."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from bench.speed import records
from bench.speed.site import Cost, client_of, free_port, peak_mb, stopped_after
from bench.speed.timing import PAGE_SIZE, Stopwatch

_QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
_FORM = "".join(
    [
        '<View><Image name="image" value="$image"/><Text name="heading" value="$title"/>',
        *(f'<TextArea name="{field}" toName="image" editable="true"/>' for field in records.PROPOSED),
        "</View>",
    ]
)
_SECONDS_TO_START = 600


class Peer:
    def __init__(self, program: Path, folder: Path, database: str) -> None:
        self.program, self.token, parts = program, secrets.token_hex(20), urlsplit(database)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            **_QUIET,
            "LABEL_STUDIO_BASE_DATA_DIR": str(folder),
            "DJANGO_DB": "default",
            "POSTGRE_HOST": parts.hostname or "",
            "POSTGRE_PORT": str(parts.port or 5432),
            "POSTGRE_NAME": parts.path.lstrip("/"),
            "POSTGRE_USER": parts.username or "",
            "POSTGRE_PASSWORD": parts.password or "",
        }
        self.project = 0
        self._views: dict[str, int] = {}

    @contextmanager
    def serving(self) -> Iterator[None]:
        port = free_port()
        command = [
            *(
                str(self.program),
                "start",
                "--no-browser",
                "--internal-host",
                "127.0.0.1",
                "--port",
                str(port),
            ),
            *("--username", "bench@example.org", "--password", self.token, "--user-token", self.token),
            "--enable-legacy-api-token",
        ]
        self.client = client_of(f"http://127.0.0.1:{port}/api")
        self.client.headers["Authorization"] = f"Token {self.token}"
        server = subprocess.Popen(command, env=self.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        with stopped_after(server):
            self.pid, deadline = server.pid, time.monotonic() + _SECONDS_TO_START
            while not self._answers():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit("Label Studio did not start.")
                time.sleep(0.5)
            yield

    def _answers(self) -> bool:
        with suppress(httpx.TransportError):
            return self.client.get("/projects").is_success
        return False

    def _call(self, method: str, path: str, **options: Any) -> Any:
        return self.client.request(method, path, **options).raise_for_status().json()

    def time_import(self, count: int) -> Cost:
        self.project = self._call("POST", "/projects", json={"title": "Bench", "label_config": _FORM})["id"]
        body, kind = json.dumps(list(records.tasks(count))).encode(), {"Content-Type": "application/json"}
        began = time.perf_counter()
        counts = self._call("POST", f"/projects/{self.project}/import", content=body, headers=kind)
        cost = Cost(time.perf_counter() - began, peak_mb(self.pid))
        assert counts["task_count"] == counts["prediction_count"] == count, counts
        self._call("PATCH", f"/projects/{self.project}", json={"model_version": "v1"})
        return cost

    def time_export(self, count: int) -> Cost:
        """On a server that has just started, or the peak would be the import's."""
        began, options = time.perf_counter(), {"exportType": "JSON", "download_all_tasks": "true"}
        reply = self.client.get(f"/projects/{self.project}/export", params=options)
        cost = Cost(time.perf_counter() - began, peak_mb(self.pid))
        assert len(reply.raise_for_status().json()) == count
        return cost

    def take_turn(self, timed: Stopwatch, value: str, word: str) -> None:
        """The requests that its data manager and its labelling stream make."""
        for name, condition in (
            ("page", None),
            ("filter", ("object_type", "equal", value)),
            ("search", ("title", "contains", word)),
        ):
            page = {"project": self.project, "view": self._view(condition), "page": 1, "page_size": PAGE_SIZE}
            timed(name, self.client.get, "/tasks", params=page)
        following = {
            "params": {"id": "next_task", "project": self.project},
            "json": {"project": self.project},
        }
        task = timed("next item", self.client.post, "/dm/actions", **following).json()
        accepted = {"result": task["predictions"][0]["result"], "lead_time": 1}
        path = f"/tasks/{task['id']}/annotations"
        timed("submit", self.client.post, path, params={"project": self.project}, json=accepted)

    def _view(self, condition: tuple[str, str, str] | None) -> int:
        if (title := str(condition)) not in self._views:
            data: dict[str, Any] = {"title": title}
            if condition:
                column, operator, value = condition
                test = {"filter": f"filter:tasks:data.{column}", "operator": operator, "value": value}
                data["filters"] = {"conjunction": "and", "items": [{**test, "type": "String"}]}
            self._views[title] = self._call(
                "POST", "/dm/views", json={"project": self.project, "data": data}
            )["id"]
        return self._views[title]
