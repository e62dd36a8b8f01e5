"""What a curator asks of Curatorium: through the API, and as a browser does."""

import re
import uuid
from typing import Any

import httpx

from bench.speed.timing import PAGE_SIZE, Stopwatch

COLLECTION, PAIRS = "Bench", "Pairs"
_AS_JSON = {"Accept": "application/json"}
_QUEUES = ("unsure", "neglected", "audit", "uncatalogued", "errors")


class Curator:
    def __init__(self, script: httpx.Client, browser: httpx.Client) -> None:
        self.script, self.browser = script, browser
        self._desk = ""  # the address of the item that the browser has next

    def take_turn(self, timed: Stopwatch, value: str, word: str) -> None:
        for name, narrowing in (("page", {}), ("filter", {"type": value}), ("search", {"q": word})):
            asked: dict[str, Any] = {"collection": COLLECTION, **narrowing}
            timed(f"API {name}", self.script.get, "/api/v1/objects/", params=asked | {"page_size": PAGE_SIZE})
            timed(f"rendered {name}", self.browser.get, "/objects/", params=asked)
        self.review_by_api(timed)
        self.review_by_page(timed)

    def review_by_api(self, timed: Stopwatch) -> None:
        item = timed(
            "API next item", self.script.post, "/api/v1/review/next/", json={"collection": COLLECTION}
        ).json()
        decisions = [{"proposal": one["id"], "action": "accept"} for one in item["proposals"]]
        body = {"version": item["version"], "request_key": uuid.uuid4().hex, "decisions": decisions}
        timed("API submit", self.script.post, f"/api/v1/review/{item['item']}/decide/", json=body)

    def review_by_page(self, timed: Stopwatch) -> None:
        """As review.js does. Preloading reserves and renders the next item; saving also names it."""
        self._desk = (
            self._desk or self.browser.get("/review/", params={"collection": COLLECTION}).headers["Location"]
        )
        page = self.browser.get(self._desk).raise_for_status().text
        timed("rendered next item", self.browser.post, self._desk.replace("/?", "/ahead/?"), headers=_AS_JSON)
        form = dict(re.findall(r'type="hidden" name="(version|request_key|part)" value="([^"]*)"', page))
        form |= dict.fromkeys(re.findall(r'name="(action-\w+)" value="accept"', page), "accept")
        self._desk = timed(
            "rendered submit", self.browser.post, self._desk, data=form, headers=_AS_JSON
        ).json()["next"]

    def look_around(self, timed: Stopwatch, turn: int) -> None:
        """What Label Studio has no like of."""
        timed(
            "sorted by maker",
            self.browser.get,
            "/objects/",
            params={"collection": COLLECTION, "sort": "maker"},
        )
        timed("pairs, API", self.script.get, "/api/v1/pairs/", params={"collection": PAIRS})
        timed("pairs, rendered", self.browser.get, "/pairs/", params={"collection": PAIRS, "language": "sw"})
        timed("next pair", self.script.post, "/api/v1/pairs/next/", json={"collection": PAIRS})
        queue = {"queue": _QUEUES[turn % len(_QUEUES)]}
        timed("other queues", self.browser.get, "/review/", params=queue, follow_redirects=True)
