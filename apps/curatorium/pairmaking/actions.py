"""Starting, pausing and resuming a batch, and the addresses that batches ask."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from curatorium.catalog.actions import ensure_collection
from curatorium.catalog.fields import FieldKind
from curatorium.catalog.models import Claim, Collection, Object, Source
from curatorium.catalog.queries import active_fields, current_claims, find_collection
from curatorium.catalog.search.queries import matching
from curatorium.core.accounts.models import User
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.jobs import actions as jobs
from curatorium.core.jobs.controls import JobControls
from curatorium.core.jobs.models import Queue
from curatorium.core.options import get_option, set_option
from curatorium.core.translation import Message
from curatorium.imports.actions import resume_import
from curatorium.imports.models import Import
from curatorium.inference.proposals.confirmations import check_may_send
from curatorium.inference.proposals.profiles import ModelChoice
from curatorium.pairmaking import museum
from curatorium.pairmaking.distractors import Pool, add_to_pool
from curatorium.pairmaking.models import ADDRESSES, Batch, Plan
from curatorium.pairmaking.templates import read_library
from curatorium.pairmaking.wikidata.criteria import country_key, kind_id
from curatorium.pairmaking.wikidata.dumps import Dump
from curatorium.pairmaking.wikidata.statements import ITEM
from curatorium.terms.languages import language_code
from curatorium.terms.text import storable

SELECT, MAKE = "select entities", "make pairs"
OBJECTS_AT_ONCE = 4
POOLED_OBJECTS = 1000
_POOLED = (FieldKind.NAME, FieldKind.PLACE, FieldKind.CULTURE)


@transaction.atomic
def start_batch(
    name: str, plan: Plan, refiner: ModelChoice, filterer: ModelChoice, by: User | None, here: bool = False
) -> Batch:
    """`name` is the collection's. One for Wikidata's entities is made if need be."""
    if by:
        by.require(Permission.PROPOSE)
    plan = replace(
        plan, languages=_languages(plan.languages), catalogue_language=_code(plan.catalogue_language)
    )
    models = {"refine": refiner, "filter": filterer}
    batch = Batch(
        source=Source.objects.create(kind=Source.Kind.POLICY, name=Message("Templates and models"), user=by),
        engines={stage: [one.engine, one.profile and one.profile.pk] for stage, one in models.items()},
    )
    if plan.wikidata:
        _from_wikidata(batch, name, plan, by, here)
    else:
        _from_claims(batch, name, plan, by)
        for model, is_on in ((refiner, plan.refine), (filterer, plan.filter)):
            if is_on:
                check_may_send(model, batch.collection_id)
    return batch


def _code(typed: str) -> str:
    if (code := language_code(typed)) is None:
        raise Refused(
            Message("“%(text)s” is not a language. Give a code, such as ar or ja.", text=storable(typed)[:80])
        )
    return code


def _languages(typed: Iterable[str]) -> list[str]:
    known, codes = read_library().languages, list(dict.fromkeys(map(_code, typed)))
    if lacking := next(
        (code for code in codes if code not in known), "" if codes else Message("no language")
    ):
        raise Refused(
            Message(
                "There are no templates for “%(lacking)s”. There are for: %(choices)s.",
                lacking=lacking,
                choices=", ".join(known),
            )
        )
    return codes


def _from_claims(batch: Batch, name: str, plan: Plan, by: User | None) -> None:
    batch.collection = find_collection(by, name)
    objects = _candidates(batch.collection, plan)
    if not objects.exists():
        unreviewed = _candidates(batch.collection, replace(plan, include_imported=True)).exists()
        raise Refused(
            Message(
                "None of these objects has a reviewed value yet. Review some, or include imported values."
            )
            if unreviewed
            else Message("No such object has both an image and a value, and is open to models.")
        )
    batch.asked, batch.pool = asdict(plan), _pool_of(batch.collection, plan)
    batch.save()
    start_making(batch, objects.order_by("pk").values_list("pk", flat=True)[: plan.limit].iterator())


def _candidates(collection: Collection, plan: Plan) -> QuerySet[Object]:
    claims = Claim.objects.filter(object=OuterRef("pk"), current=True)
    stated = Exists(claims if plan.include_imported else claims.filter(confirmed=True))
    return matching(collection.holdings.filter(stated, withheld=False).exclude(cover=None), plan.words)


def _pool_of(collection: Collection, plan: Plan) -> Pool:
    """A wrong option need not have been reviewed, since nothing is said of its own object."""
    pool: Pool = {}
    objects = list(collection.holdings.filter(withheld=False).defer("raw").order_by("pk")[:POOLED_OBJECTS])
    claims, lenient = current_claims(obj.pk for obj in objects), replace(plan, include_imported=True)
    fields = [one.name for one in active_fields() if one.kind in _POOLED]
    for obj in objects:
        add_to_pool(pool, obj, museum.select_facts(obj, claims[obj.pk], fields, lenient).facts)
    return pool


def _from_wikidata(batch: Batch, name: str, plan: Plan, by: User | None, here: bool) -> None:
    if by:
        by.require(Permission.IMPORT)
    keys = [*map(country_key, plan.countries), *map(kind_id, plan.kinds)]
    if not (keys or plan.dump):
        raise Refused(Message("Give a country or a kind, or a dump to read."))
    if plan.offline and not plan.dump:
        raise Refused(Message("Working offline needs a dump."))
    if plan.offline and (code := next((key for key in keys if not ITEM.fullmatch(key)), "")):
        raise Refused(
            Message("Offline, give the Wikidata id of the country %(code)s, as Q1037 for Rwanda.", code=code)
        )
    if plan.dump:
        next(iter(Dump(Path(plan.dump))), None)
    limited = by is not None and not by.sees_all_collections
    batch.collection = find_collection(by, name) if limited else ensure_collection(name)
    batch.asked = asdict(replace(plan, addresses=_checked(addresses() | plan.addresses)))
    batch.selecting = jobs.start_job(SELECT, Queue.FILES, {}, by, here=here)
    batch.save()
    cited = f"Wikidata ({storable(Path(plan.dump).name)})" if plan.dump else "Wikidata"
    source = Source.objects.create(kind=Source.Kind.IMPORT, name=cited, user=by)
    Import.objects.create(collection=batch.collection, source=source, job=batch.selecting)


def start_making(batch: Batch, object_ids: Iterable[int]) -> None:
    by = batch.source.user
    batch.making = jobs.start_job(MAKE, Queue.MODELS, {}, by, items=object_ids, chunk_size=OBJECTS_AT_ONCE)
    batch.save(update_fields=["making"])


class BatchControls(JobControls[Batch]):
    def resume(self, here: bool = False) -> None:
        """Until its pairs are being made, it is an import from Wikidata."""
        if self.owner.making:
            super().resume()
        else:
            resume_import(Import.objects.get(job=self.owner.job), self.by, here)


def addresses() -> dict[str, str]:
    return {option: get_option(option, "") or usual for option, usual in ADDRESSES.items()}


@transaction.atomic
def set_addresses(by: User, given: Mapping[str, str]) -> None:
    """An empty one restores the usual address."""
    by.require(Permission.ADMINISTER)
    chosen = {option: given.get(option, "").strip() or usual for option, usual in ADDRESSES.items()}
    for option, address in _checked(chosen).items():
        set_option(option, address)


def _checked(given: dict[str, str]) -> dict[str, str]:
    for address in given.values():
        try:
            parts = urlsplit(address)
            is_plain = (
                parts.hostname and parts.port != 0 and not (parts.query or parts.fragment or parts.username)
            )
        except ValueError:
            is_plain = False
        if not (is_plain and parts.scheme in ("http", "https") and address.isprintable()):
            raise Refused(
                Message("An API’s address begins with http or https, and has no query and no password.")
            )
    return given
