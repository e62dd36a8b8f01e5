"""Every route of the site, with its parameters filled in."""

import io
import re
import zipfile

from django.urls import URLResolver, get_resolver, resolve

from curatorium.core.accounts.access import declared_permission

_WORDS = {"size": "thumb", "field": "title"}


def routes(number=987654, patterns=None, prefix="/"):
    """Each path, the permission that it declares, and whether it names a record by `number`."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        template = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(number, pattern.url_patterns, template)
            continue
        path = re.sub(r"<(?:\w+:)?(\w+)>", lambda part: _WORDS.get(part[1], str(number)), template)
        assert resolve(path).func == pattern.callback, f"{template} needs a word in _WORDS, or is shadowed"
        yield path, declared_permission(pattern.callback), "<int:" in template


def text_of(reply):
    body = b"".join(reply)
    if body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"".join(map(archive.read, archive.namelist()))
    return body.decode(errors="replace") + str(reply.headers)
