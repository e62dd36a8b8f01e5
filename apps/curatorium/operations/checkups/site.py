"""How the site is exposed, and the checks that need no model."""

from collections.abc import Iterator

from django.conf import settings

from curatorium.accounts.models import User
from curatorium.accounts.roles import Role
from curatorium.operations.checkups import Checkup, Finding, failed, warning
from curatorium.operations.checkups.database import database, locale
from curatorium.operations.checkups.storage import storage
from curatorium.operations.checkups.work import broker, workers


def access() -> Iterator[Finding]:
    if settings.DEBUG:
        how = failed if settings.PUBLIC_URL else warning
        yield how(
            "Debug pages are on, and show secrets to whoever meets an error.", "Unset CURATORIUM_DEBUG."
        )
    if settings.PUBLIC_URL and not settings.PUBLIC_URL.startswith("https://"):
        mend = "Put a TLS proxy in front, and begin CURATORIUM_URL with https://."
        yield warning("Passwords cross the network unencrypted.", mend)
    if User.objects.exists() and not User.objects.filter(role=Role.ADMIN, is_active=True).exists():
        yield warning("The site has no admin.", "Run `curatorium user add NAME --role admin`.")


CHECKUPS: dict[str, Checkup] = {
    one.__name__: one for one in (database, locale, broker, workers, storage, access)
}
