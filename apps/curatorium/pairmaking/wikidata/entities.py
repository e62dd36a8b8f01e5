"""The job that brings the chosen entities into a collection, and then starts the making of their pairs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from django.db.models import F, QuerySet

from curatorium.catalog.fields import TITLE
from curatorium.catalog.models import Claim, Object, ObjectImage
from curatorium.catalog.queries import ClaimsByField, current_claims
from curatorium.catalog.vqa import buckets
from curatorium.core.batches import batches
from curatorium.core.errors import Refused
from curatorium.core.fetching import FetchFailed
from curatorium.core.jobs.leases import Lease
from curatorium.core.storage import scratch_folder
from curatorium.core.translation import Message
from curatorium.imports import merge_plan
from curatorium.imports.catalog_writer import write
from curatorium.imports.image_import import images_at
from curatorium.imports.models import Import
from curatorium.imports.readers import wikidata
from curatorium.imports.readers.columns import SourceRow
from curatorium.imports.records import ImageRef, Record
from curatorium.pairmaking.actions import start_making
from curatorium.pairmaking.counts import Outcome, Stage, StageCounts
from curatorium.pairmaking.dates import Span
from curatorium.pairmaking.distractors import add_to_pool
from curatorium.pairmaking.facts import Fact
from curatorium.pairmaking.models import Batch, Entity
from curatorium.pairmaking.templates import read_library
from curatorium.pairmaking.wikidata.api import AT_ONCE, Node, NotOnCommons, Wikimedia
from curatorium.pairmaking.wikidata.criteria import Criteria
from curatorium.pairmaking.wikidata.dumps import Dump
from curatorium.pairmaking.wikidata.statements import Glossary, named_in, select_facts, subject_of, texts_of
from curatorium.terms.dates import YearRange

Files = Mapping[str, ImageRef | FetchFailed]  # by their names on Commons
MOST_IMAGES = 3
OFFLINE_GROUP = 5000  # each group costs a few passes over the dump
# What the reader of Wikidata names in the catalogue, whether or not a template asks about it.
_CATALOGUED = "P31 P170 P84 P287 P176 P50 P1071 P495 P189 P17 P2348 P2596 P186 P135 P149 P2079".split()  # noqa: SIM905


def select_entities(lease: Lease) -> None:
    """Each group commits by itself, so a job that stopped passes over what it has already."""
    batch = Batch.objects.select_related("collection").get(selecting=lease.job)
    if batch.making_id is None:
        _Selector(lease, batch).run()


class _Selector:
    def __init__(self, lease: Lease, batch: Batch) -> None:
        self.lease, self.batch, self.plan = lease, batch, batch.plan
        self.record = Import.objects.select_related("source").get(job=lease.job)
        self.library, self.api = read_library(), Wikimedia(self.plan.addresses)
        self.dump = Dump(Path(self.plan.dump), self._report_reading) if self.plan.dump else None
        names = self.dump if self.dump and self.plan.offline else self.api
        self.glossary = Glossary(names.look_up, self.plan.languages)

    def _report_reading(self, read: int) -> None:
        self.lease.report(warning=Message("Reading the dump: %(count)s entities so far.", count=read))

    def run(self) -> None:
        if not self.plan.offline:
            self.lease.report(warning=self.api.warning)
        have = set(self.batch.entities.values_list("object__external_id", flat=True))
        chosen = (node for node in islice(self._matching(), self.plan.limit) if node["id"] not in have)
        for group in batches(chosen, OFFLINE_GROUP if self.plan.offline else AT_ONCE):
            self.glossary.learn({item for node in group for item in self._named(node)})
            wanted = {} if self.plan.offline else self._wanted_images(group)
            files = self.api.images({name for names in wanted.values() for name in names})
            for some in batches(group, AT_ONCE if self.plan.offline else 5):
                self._bring_in(
                    some, {id: {name: files[name] for name in names} for id, names in wanted.items()}
                )
        if not self.batch.entities.exists():
            raise Refused(
                Message(
                    "No entity is of that country and kind. A kind counts only where it is stated itself."
                )
            )
        with self.lease.checkpoint(warning=""):
            Import.objects.filter(pk=self.record.pk).update(finished=True, format="Wikidata")
            start_making(self.batch, self.batch.entities.order_by("pk").values_list("object", flat=True))

    def _matching(self) -> Iterator[Node]:
        criteria = Criteria.of(self.plan.countries, self.plan.kinds, self.api)
        pages = batches(self.api.search(criteria.conditions), min(AT_ONCE, self.plan.limit or AT_ONCE))
        seen = set()
        for node in self.dump or (one for ids in pages for one in self.api.look_up(ids).values()):
            if criteria.admit(node) and node["id"] not in seen:
                seen.add(node["id"])
                yield node

    def _named(self, node: Node) -> set[str]:
        return named_in(node, [*_CATALOGUED, *self.library.properties_of(subject_of(node))])

    def _held(self, nodes: Sequence[Node]) -> QuerySet[Object]:
        return self.batch.collection.holdings.filter(external_id__in=[node["id"] for node in nodes])

    def _wanted_images(self, nodes: Sequence[Node]) -> dict[str, list[str]]:
        """The names of files on Commons, by entity."""
        settled = {obj.external_id for obj in self._held(nodes).defer("raw") if obj.withheld or obj.cover_id}
        return {one["id"]: texts_of(one, "P18")[:MOST_IMAGES] for one in nodes if one["id"] not in settled}

    def _bring_in(self, nodes: Sequence[Node], files: Mapping[str, Files]) -> None:
        tally = StageCounts()
        views = [self._views(node, files.get(node["id"], {}), tally) for node in nodes]
        with self.lease.checkpoint(), buckets.locked(self.batch.collection_id):
            batch = Batch.objects.select_for_update(no_key=True).get(pk=self.batch.pk)
            # An object that is here already may gain images, but what it says is left alone.
            known = set(self._held(nodes).values_list("external_id", flat=True))
            records = [Record("", n["id"]) if n["id"] in known else self._record(n) for n in nodes]
            merges = merge_plan.plan(self.batch.collection, records, views, (), lock=True)
            write(self.record, merges)
            claims = current_claims(merge.obj.pk for merge in merges)
            for node, merge in zip(nodes, merges, strict=True):
                self._note(batch, node, merge.obj, claims[merge.obj.pk])
            batch.tallies = StageCounts([*batch.tallies, *tally.stored()]).stored()
            batch.save(update_fields=["pool", "tallies"])
            counts = {name: F(name) + count for name, count in merge_plan.tally(merges).items()}
            Import.objects.filter(pk=self.record.pk).update(**counts)
            self.lease.report(done=F("done") + len(nodes))

    def _note(self, batch: Batch, node: Node, obj: Object, claims: ClaimsByField) -> None:
        selection = select_facts(node, self.glossary, self.library)
        selection.kind = obj.object_type
        for fact in selection.facts:
            fact.claim = next((claim.pk for claim in claims[fact.field] if _states(claim, fact)), None)
        Entity.objects.create(batch=batch, object=obj, selection=selection.stored())
        if not obj.withheld:
            add_to_pool(batch.pool, obj, selection.facts)

    def _record(self, node: Node) -> Record:
        row = SourceRow(node["id"], node, envelope=self.glossary.envelope(self._named(node)))
        return replace(next(wikidata.records(row, [])), images=[])

    def _views(self, node: Node, files: Files, tally: StageCounts) -> list[ObjectImage]:
        views: dict[str, ObjectImage] = {}
        for name, found in files.items():
            try:
                view = self._view(name, found)
                views.setdefault(view.image.sha256, view)
                tally.add(Stage.IMAGES, Outcome.PASSED)
            except FetchFailed as failure:
                outcome = Outcome.DROPPED if isinstance(failure, NotOnCommons) else Outcome.FAILED
                tally.add(Stage.IMAGES, outcome, str(failure), example=f"{node['id']}: {name}")
        return list(views.values())

    def _view(self, name: str, found: ImageRef | FetchFailed) -> ObjectImage:
        if isinstance(found, FetchFailed):
            raise found
        with scratch_folder() as folder:
            self.api.fetcher.download(found.location, path := folder / "image")
            image = images_at([path], keep=True)[path]
        if isinstance(image, str):
            raise FetchFailed(Message("What Commons gave is %(fault)s.", fault=image))
        return ObjectImage(image=image, name=name, credit=found.credit, licence=found.licence)


def _states(claim: Claim, fact: Fact) -> bool:
    if span := fact.value.span:
        begin, end = claim.year_begin, claim.year_end
        return begin is not None and end is not None and Span.holding(YearRange(begin, end)) == span
    if fact.field == TITLE.name:
        return claim.wording in fact.value.labels.values()
    return claim.authority.endswith(f"/{fact.value.key}")
