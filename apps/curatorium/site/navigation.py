"""The links at the head of every page, for those whose role opens them."""

from typing import Any

from django.http import HttpRequest
from django.urls import resolve, reverse

from curatorium.accounts.access import declared_permission
from curatorium.accounts.models import User

_MAIN = (
    ("Objects", "browse"),
    ("Review", "review:next"),
    ("Questions", "workbench:pairs"),
    ("Proposals", "runs"),
    ("Scores", "scoring:latest"),
)
_MORE = (
    ("Import", "ingest:imports"),
    ("Export", "datasets:exports"),
    ("Snapshots", "datasets:snapshots"),
    ("Make questions", "pairmaking:start"),
    ("Benchmarks", "benchmarks:list"),
    ("The judge", "review:judge"),
    ("Lessons", "lessons:list"),
    ("Sandbox", "lessons:sandbox"),
    ("Models", "proposals:profiles"),
    ("Fine-tuning", "training:list"),
    ("Fields", "fields"),
    ("People", "people"),
    ("Status", "operations:status"),
    ("API", "api_reference"),
)


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return {}

    def links(entries: tuple[tuple[str, str], ...]) -> list[dict[str, Any]]:
        paths = [(label, reverse(name)) for label, name in entries]
        return [
            {"label": label, "path": path, "current": request.path.startswith(path)}
            for label, path in paths
            if declared_permission(resolve(path).func) in user.may
        ]

    return {"main_links": links(_MAIN), "more_links": links(_MORE)}
