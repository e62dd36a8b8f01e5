"""The site's sections and their pages, arranged by what each role came to do."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import resolve, reverse

from curatorium.core.accounts.access import declared_permission
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import GRANTS, Role
from curatorium.core.translation import Message

_CURATORS = (Role.ADMIN, Role.CURATOR)


@dataclass(frozen=True)
class Page:
    label: str
    route: str
    covers: tuple[str, ...] = ()  # the paths that belong to it, besides those under its own
    roles: Collection[str] = tuple(Role)  # it is shown to those of them who may open it


@dataclass(frozen=True)
class Section:
    label: str
    main_for: Collection[str]  # other roles find it under "More"
    pages: tuple[Page, ...]


SECTIONS = (
    Section(
        Message("Your community"),
        [Role.COMMUNITY],
        (
            Page(Message("Objects"), "communities:start"),
            Page(Message("Suggestions and replies"), "communities:suggestions"),
            Page(Message("Withholdings"), "communities:withholdings", roles=[Role.COMMUNITY]),
        ),
    ),
    Section(
        Message("Objects"),
        (*_CURATORS, Role.VIEWER),
        (
            Page(Message("Browse"), "browse", ("/questions/",)),
            Page(Message("Collections"), "collections"),
            Page(Message("Values"), "values:list"),
            Page(Message("Communities"), "communities:list"),
            Page(Message("Withholdings"), "communities:withholdings", roles=_CURATORS),
            Page(Message("Import"), "ingest:imports"),
            Page(Message("Export"), "datasets:exports"),
        ),
    ),
    Section(
        Message("Review"),
        _CURATORS,
        (
            Page(Message("Queues"), "review:queues", ("/review/",)),
            Page(Message("In bulk"), "review:groups"),
            Page(Message("Proposals"), "runs"),
            Page(Message("Lessons"), "lessons:list"),
            Page(Message("Progress"), "review:progress"),
            Page(Message("Team"), "review:team", roles=_CURATORS),
            Page(Message("Audits and auto-accept"), "review:policy"),
        ),
    ),
    Section(
        Message("Questions"),
        (*_CURATORS, Role.ANNOTATOR),
        (
            Page(Message("Pairs"), "workbench:pairs"),
            Page(Message("Your figures"), "review:team", roles=[Role.ANNOTATOR]),
            Page(Message("Batches"), "workbench:batches"),
            Page(Message("Comments"), "workbench:comments"),
            Page(Message("Make questions"), "pairmaking:start"),
        ),
    ),
    Section(
        Message("Research"),
        (*_CURATORS, Role.VIEWER),
        (
            Page(Message("Scores"), "scoring:latest"),
            Page(Message("The judge"), "review:judge"),
            Page(Message("Benchmarks"), "benchmarks:list"),
            Page(Message("Snapshots"), "datasets:snapshots"),
            Page(Message("Fine-tuning"), "training:list"),
            Page(Message("Sandbox"), "lessons:sandbox"),
        ),
    ),
    Section(
        Message("Settings"),
        [Role.ADMIN],
        (
            Page(Message("People"), "people"),
            Page(Message("Models"), "proposals:profiles"),
            Page(Message("Fields"), "fields"),
            Page(Message("Vocabularies"), "vocabularies:list"),
            Page(Message("Audit log"), "access:log"),
            Page(Message("Status"), "operations:status"),
        ),
    ),
)


class Link(NamedTuple):
    label: str
    path: str
    covers: tuple[str, ...]


class Menu(NamedTuple):
    label: str
    is_main: bool
    links: list[Link]


@cache
def menus_of(role: str) -> list[Menu]:
    """Kept, since finding thirty routes takes longer than most pages' queries."""

    def links(section: Section) -> list[Link]:
        return [
            Link(page.label, path, (path, *page.covers))
            for page in section.pages
            if role in page.roles
            and declared_permission(resolve(path := reverse(page.route)).func) in GRANTS[role]
        ]

    return [Menu(one.label, role in one.main_for, found) for one in SECTIONS if (found := links(one))]


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return {}
    menus = menus_of(user.role)
    around = {
        path: (menu, link)
        for menu in menus
        for link in menu.links
        for path in link.covers
        if request.path.startswith(path)
    }
    menu, link = around[max(around, key=len)] if around else (None, None)
    return {
        "site_menus": {
            "main": [one for one in menus if one.is_main],
            "more": [one for one in menus if not one.is_main],
            "current": menu,
            "link": link,
        }
    }
