"""Records leave for a host outside the site only once an admin has confirmed that, for their collection."""

import shlex
import socket
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet

from curatorium.catalog.models import Collection
from curatorium.core.accounts import audit
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.fetching import is_public
from curatorium.core.translation import Message
from curatorium.inference.proposals.models import Confirmation, Profile, Run
from curatorium.inference.proposals.profiles import ModelChoice, choose_model


def addresses_of(host: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        return []


def outside_host(engine: Mapping[str, Any]) -> str:
    """Where this model's requests go, unless that is this machine or a private network."""
    host = (urlsplit(engine.get("base_url", "")).hostname or "").rstrip(".")
    if not host:
        return ""
    addresses = addresses_of(host)
    # A proxy may find a name that we cannot. A bare one is a neighbour that is down, as under Compose.
    if any(map(is_public, addresses)) or (not addresses and "." in host):
        return host
    return "ollama.com" if engine["model"].endswith((":cloud", "-cloud")) else ""  # which Ollama passes on


def unconfirmed(host: str) -> QuerySet[Collection]:
    collections = Collection.objects.order_by("name")
    return collections.exclude(confirmations__host=host) if host else collections.none()


def check_host(host: str, profile: Profile | None, collection_ids: Iterable[int | None]) -> None:
    if collection := unconfirmed(host).filter(pk__in=[pk for pk in collection_ids if pk]).first():
        command = shlex.join(["model", "confirm", str(profile or "PROFILE"), "--collection", collection.name])
        raise Refused(
            Message(
                "This would send images and records of “%(collection)s” to %(host)s, which is outside"
                " this site. An admin must confirm that first, under Models or with `curatorium "
                "%(command)s`.",
                collection=collection,
                host=host,
                command=command,
            )
        )


def check_may_send(model: ModelChoice, *collection_ids: int | None) -> None:
    """So that work is refused before it starts. Workers check again before each request."""
    check_host(outside_host(model.engine), model.profile, collection_ids)


def check_may_judge(*collection_ids: int | None) -> None:
    check_may_send(choose_model(use=Profile.Use.JUDGING), *collection_ids)


def check_may_run(run: Run) -> None:
    check_may_send(ModelChoice(run.engine, run.profile), run.collection_id, run.memory_from_id)
    if run.judge_at_once:
        check_may_judge(run.collection_id, run.memory_from_id)


def confirm(host: str, collection: Collection, by: User | None) -> None:
    if by:
        by.require(Permission.ADMINISTER)
    if Confirmation.objects.get_or_create(collection=collection, host=host, defaults={"by": by})[1]:
        said = Message("Allowed “%(collection)s” to be sent to %(host)s.", collection=collection, host=host)
        audit.record(audit.Event.EXPORT, by, said)


def withdraw(host: str, collection: Collection, by: User | None) -> None:
    if by:
        by.require(Permission.ADMINISTER)
    if Confirmation.objects.filter(collection=collection, host=host).delete()[0]:
        said = Message("Stopped “%(collection)s” being sent to %(host)s.", collection=collection, host=host)
        audit.record(audit.Event.EXPORT, by, said)
