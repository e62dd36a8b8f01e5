"""Precedents: what the catalogue says of the objects that are most like one, in image and in record."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from PIL import ImageOps

from curatorium.catalog.broader_terms import Hierarchy, Value, hierarchies_of, peer_fields
from curatorium.catalog.duplicates import are_duplicates
from curatorium.catalog.fields import CULTURE
from curatorium.catalog.images import SIZES, original
from curatorium.catalog.models import Image, Object
from curatorium.catalog.vocabularies.thesaurus import Thesaurus, thesaurus_of
from curatorium.core.batches import batches
from curatorium.core.pictures import open_picture, perceptual_hash
from curatorium.inference.evidence import Candidate, Evidence, EvidenceKind, Facts
from curatorium.inference.facts import value_of
from curatorium.learning.memory.models import Encoder
from curatorium.learning.memory.similarity import Gallery, LookAlike
from curatorium.learning.memory.vectors import vectors_of
from curatorium.learning.memory.votes import (
    NEIGHBOURS,
    Ballot,
    Vectors,
    count_votes,
    image_kernel,
    kernel_weights,
)
from curatorium.learning.memory.words import Bag, WordIndex, record_kernel
from curatorium.learning.scope import Scope

# Above this lie slightly cropped copies, which the catalogue's hashes miss.
SAME_PHOTOGRAPH = 0.985
_ASKED_FOR = 3 * NEIGHBOURS  # since some may not be recalled, or lack the field
_MOST_KEPT = 20_000  # records and vectors, between pieces of work
_MOST_FOR_PROMPTS = 8
_ROWS_PER_QUERY = 5000


@dataclass
class Precedent:
    facts: Facts
    version: int
    name: str
    cover: int | None
    colours: bytes
    claims: dict[str, list[int]]
    bag: Bag
    _says: dict[str, tuple[list[Hierarchy], Evidence]] = field(default_factory=dict)

    def says(self, name: str, thesaurus: Thesaurus | None) -> tuple[list[Hierarchy], Evidence]:
        if name not in self._says:
            by = name if name in self.claims else CULTURE.name  # which may stand in for an origin
            text = f"{self.name}: {'; '.join(self.facts.wordings(by))}"
            claims = tuple(self.claims.get(by, ()))
            evidence = Evidence(EvidenceKind.PRECEDENT, text, object=self.facts.object, claims=claims)
            record = thesaurus.reworded(self.facts.record) if thesaurus else self.facts.record
            self._says[name] = hierarchies_of(name, record), evidence
        return self._says[name]


class Memory:
    """What one run has read of the catalogue. Call `refresh` before each piece of work."""

    def __init__(self, scope: Scope, encoder: Encoder | None) -> None:
        self.scope, self.encoder, self.words = scope, encoder, WordIndex(scope)
        self.vectors: dict[int, Vectors] = {}
        self._read: dict[int, Precedent] = {}

    def refresh(self) -> None:
        self.words.catch_up()
        self._checked: dict[int, tuple[int, str] | None] = {}
        self._galleries: dict[tuple[str, ...], Gallery] = {}
        self._look_alikes: dict[tuple[int, tuple[str, ...]], list[LookAlike]] = {}
        if max(len(self._read), len(self.vectors)) > _MOST_KEPT:
            self._read, self.vectors = {}, {}

    def read_vectors(self, images: Iterable[int | None]) -> None:
        if self.encoder:
            self.vectors |= vectors_of(self.encoder, {pk for pk in images if pk and pk not in self.vectors})

    def look_alikes(self, facts: Facts, fields: tuple[str, ...] = ()) -> list[LookAlike]:
        """Among the objects that have any of these fields, or any at all."""
        if not (self.encoder and facts.views and facts.views[0].pk in self.vectors):
            return []
        if fields not in self._galleries:
            claims = self.scope.claims().filter(field__in=fields) if fields else self.scope.claims()
            self._galleries[fields] = Gallery(self.encoder, self.scope.holders(claims), self.vectors)
        if (key := (facts.object, fields)) not in self._look_alikes:
            self._look_alikes[key] = self._galleries[fields].nearest(
                self.vectors[facts.views[0].pk], _ASKED_FOR, lambda one: one.split_group != facts.split_group
            )
        return self._look_alikes[key]

    def check(self, objects: Iterable[int]) -> None:
        """Read those that are new to it or have changed, and note which are withheld or gone."""
        for batch in batches({pk for pk in objects if pk not in self._checked}, _ROWS_PER_QUERY):
            self._checked |= dict.fromkeys(batch)
            rows = Object.objects.filter(pk__in=batch, withheld=False)
            changed = []
            for pk, version, collection, group in rows.values_list(
                "pk", "version", "collection", "split_group"
            ):
                self._checked[pk] = collection, group
                if pk not in self._read or self._read[pk].version != version:
                    changed.append(pk)
            self._read_records(changed)
            self.read_vectors(self._read[pk].cover for pk in batch if pk in self._read)

    def admitted(self, scope: Scope, facts: Facts, objects: Iterable[int]) -> list[Precedent]:
        """Of some that are checked."""
        placed = ((pk, self._checked[pk]) for pk in objects if pk in self._read)
        return [self._read[pk] for pk, where in placed if where and scope.admits(facts, *where)]

    def _read_records(self, objects: Sequence[int]) -> None:
        records: defaultdict[int, dict[str, list[Value]]] = defaultdict(dict)
        claims: defaultdict[int, dict[str, list[int]]] = defaultdict(dict)
        said = self.scope.claims().filter(object__in=objects)
        for pk, name, claim, wording, begin, end in said.values_list(
            "object", "field", "pk", "wording", "year_begin", "year_end"
        ):
            records[pk].setdefault(name, []).append(value_of(wording, begin, end))
            claims[pk].setdefault(name, []).append(claim)
        columns = "pk", "version", "title", "external_id", "object_type", "cover", "cover__colours"
        rows = Object.objects.filter(pk__in=objects).values_list(*columns)
        for pk, version, title, external_id, object_type, cover, colours in rows:
            facts, name = Facts(pk, records[pk], object_type), title or external_id
            bag = self.words.bag(facts)
            self._read[pk] = Precedent(facts, version, name, cover, bytes(colours or b""), claims[pk], bag)


class Precedents:
    """The source."""

    def __init__(self, memory: Memory, scope: Scope) -> None:
        self._memory, self._scope = memory, scope
        # By object and field, of those that it has given candidates for: the nearest that have the field.
        self.nearest: dict[tuple[int, str], list[Facts]] = {}

    def candidates(self, objects: Sequence[Facts], field: str) -> list[list[Candidate]]:
        self._memory.read_vectors(facts.views[0].pk for facts in objects if facts.views)
        bags = [self._memory.words.bag(facts) for facts in objects]
        shortlists = [self._shortlist(*one, peer_fields(field)) for one in zip(objects, bags, strict=True)]
        self._memory.check(pk for shortlist in shortlists for pk in shortlist)
        thesaurus = thesaurus_of(field)
        return [
            count_votes(field, self._ballots(field, thesaurus, *one))
            for one in zip(objects, bags, shortlists, strict=True)
        ]

    def _shortlist(self, facts: Facts, bag: Bag, fields: tuple[str, ...]) -> list[int]:
        memory = self._memory

        def admitted(found: Iterable[tuple[int, int, str] | LookAlike]) -> list[int]:
            allowed = (one[0] for one in found if self._scope.admits(facts, one[1], one[2]))
            return list(islice(allowed, NEIGHBOURS))

        # One search serves every field but a rare one.
        any_field = memory.look_alikes(facts)
        by_image = admitted(one for one in any_field if memory.words.may_hold(one.object, fields))
        if len(any_field) == _ASKED_FOR and len(by_image) < NEIGHBOURS / 2:
            by_image = admitted(memory.look_alikes(facts, fields))
        return sorted({*by_image, *admitted(memory.words.nearest(bag, fields, _ASKED_FOR))})

    def _ballots(
        self, field: str, thesaurus: Thesaurus | None, facts: Facts, bag: Bag, shortlist: list[int]
    ) -> list[Ballot]:
        vectors, peers = self._memory.vectors, peer_fields(field)
        found = self._memory.admitted(self._scope, facts, shortlist)
        found = [one for one in found if not one.claims.keys().isdisjoint(peers)]
        if facts.views:
            found = _without_copies(facts.views[0], found, vectors)
        if not found:
            return []
        kernel, total = record_kernel([bag, *(one.bag for one in found)], field)
        if facts.views and facts.views[0].pk in vectors:
            covers = [facts.views[0].pk, *(one.cover for one in found)]
            seen = [at for at, cover in enumerate(covers) if cover in vectors]
            kernel[np.ix_(seen, seen)] += image_kernel(np.array([vectors[covers[at] or 0] for at in seen]))
            total += 1
            np.fill_diagonal(kernel, total)
        weights = kernel_weights(kernel / total)
        closest = (found[at].facts for at in np.argsort(-kernel[0, 1:], kind="stable").tolist())
        with_field = (one for one in closest if field in one.record)
        self.nearest[facts.object, field] = list(islice(with_field, _MOST_FOR_PROMPTS))
        if thesaurus:  # so that synonyms pool their votes
            thesaurus.read(wording for one in found for wording in one.facts.wordings(field))
        return [
            Ballot(weight, *one.says(field, thesaurus)) for one, weight in zip(found, weights, strict=True)
        ]


def _without_copies(cover: Image, found: list[Precedent], vectors: dict[int, Vectors]) -> list[Precedent]:
    """Those of its photograph that its split group does not hold: slight crops and mirror images."""
    pictured = [one for one in found if one.cover]
    if not pictured:
        return found
    copies = set()
    if cover.pk in vectors and (embedded := [one.cover for one in pictured if one.cover in vectors]):
        similarities = np.array([vectors[pk or 0] for pk in embedded]) @ vectors[cover.pk]
        for at in np.flatnonzero(similarities >= SAME_PHOTOGRAPH).tolist():
            copies.add(embedded[at])
    # The stored colours rule out nearly every other image, so that the file is seldom opened.
    colours = np.frombuffer(b"".join(one.colours for one in pictured), np.uint8).reshape(len(pictured), -1)
    own, mirrored = (np.frombuffer(one, np.uint8).astype(int) for one in (cover.colours, _mirror(cover)))
    for turned, wanted in ((False, own), (True, mirrored)):
        if near := [pictured[at].cover for at in np.flatnonzero(abs(colours - wanted).max(1) <= 6).tolist()]:
            ours = _mirrored(cover) if turned else cover
            copies |= {one.pk for one in Image.objects.filter(pk__in=near) if are_duplicates(ours, one)}
    return [one for one in found if one.cover not in copies]


def _mirror(image: Image) -> bytes:
    return np.frombuffer(image.colours, np.uint8).reshape(6, 6, -1)[:, ::-1].tobytes()


def _mirrored(image: Image) -> Image:
    """Unsaved, with what `are_duplicates` compares."""
    pixels = ImageOps.mirror(open_picture(original(image), SIZES["thumb"]).pixels)
    return Image(perceptual_hash=perceptual_hash(pixels), colours=_mirror(image))
