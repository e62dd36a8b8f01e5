"""How the site is exposed, and the checks that need no model."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import connection

from curatorium.catalog.models import Collection
from curatorium.core.accounts.models import User, folded_name
from curatorium.core.accounts.roles import Role
from curatorium.core.errors import Refused
from curatorium.core.storage import stored_path
from curatorium.core.translation import Message
from curatorium.site.access import provider
from curatorium.site.operations.archive import listed
from curatorium.site.operations.checkups import Checkup, Finding, failed, gist, ok, warning
from curatorium.site.operations.checkups.database import database, locale
from curatorium.site.operations.checkups.storage import storage
from curatorium.site.operations.queries import queue_states


def broker() -> Iterator[Finding]:
    if not settings.REDIS_URL:
        folder = settings.CURATORIUM_HOME / "broker"
        try:
            folder.mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            yield failed(
                Message("%(path)s cannot be written: %(error)s.", path=folder, error=error.strerror),
                Message("Let this user write there."),
            )
        else:
            yield ok(Message("Messages go through %(path)s.", path=folder))
        return
    import redis  # slow to import

    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=3, socket_timeout=3) as client:
            client.ping()
    except (redis.RedisError, ValueError) as error:
        yield failed(
            Message("Redis does not answer: %(error)s.", error=gist(error)),
            Message("Start Redis, and check that REDIS_URL looks like redis://host:6379/0."),
        )
    else:
        yield ok(Message("Redis answers."))


def workers() -> Iterator[Finding]:
    for queue in queue_states():
        mend = Message(
            "Run `curatorium worker --queue %(queue)s`, or `curatorium serve`, which starts one.",
            queue=queue.name,
        )
        if queue.workers:
            yield ok(
                Message("Workers on the %(queue)s queue: %(number)s.", queue=queue.name, number=queue.workers)
            )
        elif queue.waiting and not queue.in_hand:
            yield failed(
                Message("Work is waiting on the %(queue)s queue, and no worker is up.", queue=queue.name),
                mend,
            )
        else:
            yield warning(
                Message(
                    "No worker serves the %(queue)s queue, so pages cannot start its work.", queue=queue.name
                ),
                mend,
            )


def access() -> Iterator[Finding]:
    if settings.DEBUG:
        how = failed if settings.PUBLIC_URL else warning
        yield how(
            Message("Debug pages are on, and show secrets to whoever meets an error."),
            Message("Unset CURATORIUM_DEBUG."),
        )
    if settings.PUBLIC_URL and not settings.PUBLIC_URL.startswith("https://"):
        mend = Message("Put a TLS proxy in front, and begin CURATORIUM_URL with https://.")
        yield warning(Message("Passwords cross the network unencrypted."), mend)
    paths = [stored_path(), settings.CURATORIUM_HOME / "secret_key"]
    paths += [Path(connection.settings_dict["NAME"])] if connection.vendor == "sqlite" else []
    for path in paths:
        if path.exists() and all(one.stat().st_mode & 0o077 for one in (path, path.parent)):
            yield warning(
                Message("Other users can read %(path)s.", path=path),
                Message("As its owner, run `chmod go-rwx` on it."),
            )
    if User.objects.exists() and not User.objects.filter(role=Role.ADMIN, is_active=True).exists():
        yield warning(
            Message("The site has no admin."), Message("Run `curatorium user add NAME --role admin`.")
        )
    names = User.objects.filter(is_active=True).order_by("pk").values_list("username", flat=True)
    counts = Counter(map(folded_name, names))
    if alike := [name for name in names if counts[folded_name(name)] > 1]:
        yield warning(
            Message(
                "Names that differ only in letter case are easily taken for each other: %(names)s.",
                names=listed(alike),
            ),
            Message(
                "On the People page, shut one of each out. If it is someone else, invite them by "
                "another name."
            ),
        )


def sign_on() -> Iterator[Finding]:
    if not (configured := settings.SIGN_ON):
        return
    try:
        provider.client()
    except Refused as refusal:
        cause = refusal.__cause__
        mend = Message(
            "Check CURATORIUM_OIDC_ISSUER. Until then, `curatorium user link NAME` lets someone in."
        )
        yield failed(
            Message(
                "The provider cannot be used: %(error)s.",
                error=gist(cause if isinstance(cause, Exception) else refusal),
            ),
            mend,
        )
    else:
        yield ok(Message("The provider at %(issuer)s answers.", issuer=configured.issuer))
    names = {name for _, grant in configured.rules for name in grant.collections or ()}
    if unknown := sorted(name for name in names if not Collection.objects.named(name)):
        yield warning(
            Message(
                "Groups are mapped to collections that the site does not have: %(names)s.",
                names=listed(unknown),
            ),
            Message("If one was renamed, give its new name in CURATORIUM_OIDC_GROUPS."),
        )


CHECKUPS: dict[str, Checkup] = {
    one.__name__: one for one in (database, locale, broker, workers, storage, access, sign_on)
}
