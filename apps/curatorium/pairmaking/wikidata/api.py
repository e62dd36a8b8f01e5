"""Wikidata's and Commons' APIs."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

from django.conf import settings

from curatorium.core.batches import batches
from curatorium.core.fetching import WIKIMEDIA_A_MINUTE, Fetcher, FetchFailed, is_wikimedia
from curatorium.core.translation import Message
from curatorium.imports.readers.damaged_text import mended
from curatorium.imports.readers.values import objects, plain_text, text_at
from curatorium.imports.records import ImageRef
from curatorium.imports.web_images import COMMONS_WIDTH, allowed_hosts
from curatorium.pairmaking.models import ADDRESSES, COMMONS_OPTION, WIKIDATA_OPTION

Node = dict[str, Any]
AT_ONCE = 50  # the API's own limit
MOST_FOUND = 10_000  # where its search ends
_LONGEST_TITLES = 6000  # of an address that may be 8,000 bytes
_REPLY_BYTES = 128 * 1024**2  # a country's entity alone runs to a megabyte


class NotOnCommons(FetchFailed):
    """There is no such file to be had, so asking again is no use."""


class Wikimedia:
    def __init__(self, addresses: Mapping[str, str]) -> None:
        self._addresses = addresses
        # Only an admin can name another address, and so vouches for its host.
        named = [urlsplit(one).netloc for one in addresses.values() if one not in ADDRESSES.values()]
        self.fetcher = Fetcher([*allowed_hosts(), *named])

    @property
    def warning(self) -> str:
        if settings.CONTACT or not any(
            is_wikimedia(urlsplit(one).hostname or "") for one in self._addresses.values()
        ):
            return ""
        return Message(
            "Wikimedia allows %(usual)s requests a minute, and %(raised)s once an admin sets "
            "CURATORIUM_CONTACT to an e-mail address.",
            usual=WIKIMEDIA_A_MINUTE[False],
            raised=WIKIMEDIA_A_MINUTE[True],
        )

    def search(self, conditions: Sequence[Sequence[str]]) -> Iterator[str]:
        """The ids of items that have one statement, as "P17=Q17", out of each group."""
        query = " ".join(f"haswbstatement:{'|'.join(group)}" for group in conditions if group)
        for offset in range(0, MOST_FOUND, AT_ONCE):
            asked = {"srsearch": query, "srlimit": AT_ONCE, "sroffset": offset, "srnamespace": 0}
            reply = self._ask(
                WIKIDATA_OPTION, action="query", list="search", srsort="create_timestamp_asc", **asked
            )
            yield from (text_at(one, "title") for one in objects(reply, "query", "search"))
            if "continue" not in reply:
                return

    def look_up(self, ids: Collection[str]) -> dict[str, Node]:
        """By the id that was asked for, which a merged item no longer has."""
        found = {}
        for some in batches(sorted(ids), AT_ONCE):
            asked = {"ids": "|".join(some), "props": "labels|descriptions|claims"}
            for entities in objects(self._ask(WIKIDATA_OPTION, action="wbgetentities", **asked), "entities"):
                for key, node in entities.items():
                    if isinstance(node, dict) and "missing" not in node and text_at(node, "id"):
                        found[text_at(node.get("redirects"), "from") or key] = node
        return found

    def images(self, names: Collection[str]) -> dict[str, ImageRef | FetchFailed]:
        """Where each Commons file's thumbnail is, with its credit and licence, or why it is not to be had."""
        found: dict[str, ImageRef | FetchFailed] = {name: _image(name, {}) for name in names}
        for some in _fitting(sorted(name for name in found if "|" not in name)):
            asked = {"titles": "|".join(f"File:{name}" for name in some), "iiprop": "url|extmetadata"}
            asked |= {"iiurlwidth": str(COMMONS_WIDTH), "redirects": "1", "formatversion": "2"}
            try:
                reply = self._ask(COMMONS_OPTION, action="query", prop="imageinfo", **asked)
            except FetchFailed as failure:
                found |= dict.fromkeys(some, failure)
                continue
            pages = {text_at(page, "title"): page for page in objects(reply, "query", "pages")}
            for name in some:
                title = f"File:{name}"
                for step in (*objects(reply, "query", "normalized"), *objects(reply, "query", "redirects")):
                    title = (
                        text_at(step, "to")
                        if title in (step.get("from"), unquote(text_at(step, "from")))
                        else title
                    )
                found[name] = _image(name, next(iter(objects(pages.get(title), "imageinfo")), {}))
        return found

    def _ask(self, which: str, **query: Any) -> Node:
        address = self._addresses[which]
        body = self.fetcher.get(f"{address}?{urlencode({**query, 'format': 'json'})}", _REPLY_BYTES)
        try:
            reply = mended(json.loads(body), [])
        except (ValueError, RecursionError):
            reply = None
        host = urlsplit(address).hostname
        if not isinstance(reply, dict):
            raise FetchFailed(
                Message("%(host)s answered with something that is not the API’s JSON.", host=host)
            )
        if "error" in reply:
            raise FetchFailed(
                Message(
                    "%(host)s answered: %(error)s",
                    host=host,
                    error=text_at(reply["error"], "info", "code")[:300],
                )
            )
        return reply


def _fitting(names: Sequence[str]) -> Iterator[Sequence[str]]:
    """As many at a time as the API and an address can take."""
    for some in batches(names, AT_ONCE):
        if some[1:] and len(quote("|File:".join(some))) > _LONGEST_TITLES:
            yield from _fitting(some[: len(some) // 2])
            yield from _fitting(some[len(some) // 2 :])
        else:
            yield some


def _image(name: str, details: Node) -> ImageRef | NotOnCommons:
    def said(*keys: str) -> str:
        texts = (text_at(one, "value") for key in keys for one in objects(details, "extmetadata", key))
        return " ".join(plain_text(next(filter(None, texts), "")).split())[:500]

    if not (address := text_at(details, "thumburl", "url")):
        return NotOnCommons(Message("Commons has no such file."))
    if not (licence := said("LicenseShortName", "UsageTerms")):
        return NotOnCommons(Message("Commons states no licence for it."))
    credit = ", ".join(filter(None, (said("Attribution", "Artist", "Credit"), f"Wikimedia Commons: {name}")))
    return ImageRef(address, credit, licence)
