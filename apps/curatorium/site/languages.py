"""Which language a page is in, and the catalogues that it is translated from."""

import io
import logging
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.cache import patch_vary_headers

SHIPPED = Path(__file__).parents[1] / "locale"
DOMAINS = ("django", "djangojs")
log = logging.getLogger("curatorium.languages")


def choose_language(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """The person's choice, or else the browser's. Django's middleware knows neither people nor the API."""

    def in_their_language(request: HttpRequest) -> HttpResponse:
        if re.match("/api/v1/.|/healthz", request.path):
            return respond(request)
        chosen = getattr(request.user, "language", "")
        code = (
            chosen if chosen in dict(settings.LANGUAGES) else translation.get_language_from_request(request)
        )
        with in_language(code):
            response = respond(request)
        response.headers.setdefault("Content-Language", code)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    return in_their_language


def in_language(code: str) -> translation.override:
    compile_catalogues(code)
    return translation.override(code)


@cache
def compile_catalogues(code: str) -> None:
    """Once in each process, and by Babel: a mended `.po` file needs a restart, and no gettext."""
    name = translation.to_locale(code)
    for domain in DOMAINS:
        catalogue, folder = Catalog(), Path(name, "LC_MESSAGES")
        for root in (SHIPPED, settings.CURATORIUM_HOME / "locale"):
            _read_into(catalogue, root / folder / f"{domain}.po", name)
        compiled, content = Path(settings.LOCALE_PATHS[0], folder, f"{domain}.mo"), io.BytesIO()
        write_mo(content, catalogue)
        if not len(catalogue):
            compiled.unlink(missing_ok=True)
        elif not compiled.exists() or compiled.read_bytes() != content.getvalue():
            compiled.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=compiled.parent, delete=False) as file:
                file.write(content.getvalue())
            Path(file.name).replace(compiled)  # whole, since another process may be reading it


def _read_into(catalogue: Catalog, path: Path, name: str) -> None:
    if not path.exists():
        return
    try:
        with path.open(encoding="utf-8-sig") as file:
            read = read_po(file, locale=name, abort_invalid=True)
    except (PoFileError, ValueError) as error:
        log.warning("%s is not used: %s", path, error)
        return
    if not len(catalogue):
        catalogue.mime_headers = read.mime_headers
    for entry in read:
        originals, said = (
            [one] if isinstance(one, str) else list(one or ()) for one in (entry.id, entry.string)
        )
        if not entry.id or entry.fuzzy or not all(said):
            continue
        if all(fits(one, "".join(originals)) for one in said):
            catalogue.delete(entry.id, entry.context)
            catalogue[entry.id] = entry
        else:
            log.warning(
                "%s, line %s is not used: its placeholders, tags or straight quotes differ.",
                path,
                entry.lineno,
            )


def fits(said: str, original: str) -> bool:
    """Whether a page can show this translation. Templates trust its markup, so it may add none."""
    if not set(re.findall("<[^>]*>?", said)) <= set(re.findall("<[^>]*>?", original)):
        return False
    if said.count('"') > original.count('"'):  # it would end an attribute
        return False
    if "%" in original and not re.search("%[%(]", original):  # a percent sign, in text that is not filled in
        return True
    try:
        said % dict.fromkeys(re.findall(r"%\((\w+)\)", original), 0)
    except (KeyError, TypeError, ValueError):
        return False
    return True
