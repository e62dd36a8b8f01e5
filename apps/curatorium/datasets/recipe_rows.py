"""The rows that a recipe takes from the catalogue and its pairs, and who stands behind each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import QuerySet

from curatorium.catalog.models import Claim, Image, Object, Source
from curatorium.catalog.queries import active_fields, current_claims
from curatorium.catalog.splits import split_of
from curatorium.catalog.value_languages import in_one_language, reader_first
from curatorium.catalog.vqa import queries
from curatorium.catalog.vqa.conversations import as_record
from curatorium.catalog.vqa.flags import Flag
from curatorium.catalog.vqa.models import Pair, Status
from curatorium.catalog.vqa.turn_markup import IMAGE_TOKEN
from curatorium.catalog.vqa.wording import Wording
from curatorium.core.translation import Message
from curatorium.datasets.recipes import NOT_RECORDED, Recipe, RowEvidence, Trust
from curatorium.datasets.rows import Picture, Row, neutralised
from curatorium.datasets.selection import Progress, in_batches
from curatorium.imports.culturalground import PAIR_IMPORT
from curatorium.imports.models import Import
from curatorium.inference.evidence import Facts
from curatorium.inference.facts import facts_of
from curatorium.inference.prompts import TRAINING, field_request, question_for_model
from curatorium.judging.queries import as_stored, references_in
from curatorium.review.browsing.selection import Selected
from curatorium.review.models import Action, Decision, Item, Opinion
from curatorium.review.queries import standing_decisions, standing_opinions
from curatorium.review.workbench import decisions as pair_deciding
from curatorium.review.workbench.comparison import reference_of
from curatorium.review.workbench.edits import changes_fact, fault_of
from curatorium.review.workbench.models import NOT_APPLIED
from curatorium.review.workbench.models import Action as PairAction
from curatorium.terms.languages import language_code
from curatorium.terms.text import fold

_APPROVING = (Action.ACCEPT, Action.CORRECT, Action.KEEP)
PROMPT_LANGUAGE = "en"
NO_IMAGE, NEEDS_EDIT = Message("No image"), Message("Needs an edit")
_LESS_TRUSTED = Message("Less trusted")
_FILTERED = {
    "country": Message("Another country"),
    "language": Message("Another language"),
    "licence": Message("Another licence"),
}
MOST_REASONS = 25
MOST_OFFERED = 300  # some collections word each object's rights differently
# Where a published question shows its image. Trainers that take rows put the image first themselves.
_IMAGE_PLACE = re.compile(f" ?{IMAGE_TOKEN} ?")


@dataclass
class FieldReview:
    """What people have said of one field, and not undone."""

    decisions: list[Decision] = field(default_factory=list)
    opinions: list[Opinion] = field(default_factory=list)

    def reviewer_count(self, claim: Claim) -> int:
        if not claim.confirmed:
            return 0
        people = {one.submission.user_id for one in self.decisions if claim.pk in one.result["vouched"]}
        for opinion in self.opinions:
            said = {fold(statement["wording"]) for statement in opinion.statements}
            if opinion.action in _APPROVING and fold(claim.wording) in said:
                people.add(opinion.submission.user_id)
        # A link changes no word of what they agreed on.
        if len(people) < 2 and self.decisions and claim.rewords and claim.rewords.wording == claim.wording:
            return self.reviewer_count(claim.rewords)
        return max(1, len(people))

    def trust_in(self, claim: Claim) -> Trust | None:
        """None for words that a person has rejected, and nobody has vouched for."""
        if claim.confirmed:
            return Trust.TWO if self.reviewer_count(claim) > 1 else Trust.PERSON
        if fold(claim.wording) in map(fold, self.wrong_answers):
            return None
        return {"import": Trust.SOURCE, "policy": Trust.AUTO}.get(claim.source.kind)

    @property
    def is_disputed(self) -> bool:
        return any(one.differs and one.item.second == Item.Second.DISPUTED for one in self.opinions)

    @property
    def wrong_answers(self) -> list[str]:
        """The latest ruling on each proposal counts."""
        ruled = {one.proposal: one.proposal_right for one in self.decisions if one.proposal_right is not None}
        return list(dict.fromkeys(one.value for one, right in ruled.items() if one and not right))


def field_reviews(objects: Sequence[Object]) -> defaultdict[tuple[int, str], FieldReview]:
    """By the object's id and the field."""
    found: defaultdict[tuple[int, str], FieldReview] = defaultdict(FieldReview)
    decisions = standing_decisions().filter(object__in=objects, submission__user__isnull=False)
    for decision in decisions.select_related("submission", "proposal").order_by("pk"):
        found[decision.object_id, decision.field].decisions.append(decision)
    opinions = standing_opinions().filter(first__object__in=objects)
    for opinion in opinions.select_related("submission", "first", "item"):
        found[opinion.first.object_id, opinion.first.field].opinions.append(opinion)
    return found


@dataclass
class PairReview:
    people: set[int] = field(default_factory=set)  # who approved the text as it now stands
    original: Wording | None = None  # before its first correction


def pair_reviews(objects: Sequence[Object]) -> dict[int, PairReview]:
    found: dict[int, PairReview] = {}
    decisions = pair_deciding.standing_decisions().filter(pair__object__in=objects)
    by_id = decisions.select_related("revision").order_by("pk").in_bulk()
    for decision in (one for one in by_id.values() if one.way not in NOT_APPLIED):
        review = found.setdefault(decision.pair_id, PairReview())
        if decision.action != PairAction.ACCEPT:
            review.people.clear()
        if decision.action not in (PairAction.REJECT, PairAction.SEND_BACK):
            alike = (by_id[pk] for pk in decision.stood_before if pk in by_id)
            review.people |= {
                decision.user_id,
                *(one.user_id for one in alike if one.outcome == decision.outcome),
            }
        if decision.revision and not review.original:
            review.original = Wording.of(**decision.revision.before)
    return found


def origin_of(source: Source) -> str:
    """Without anyone's name, since training sets are passed on."""
    return {
        "import": f"Imported from {source.name}",
        "person": "Written by a person",
        "accepted": f"Proposed by {source.name}",
        "policy": f"Proposed by {source.name}",
        "suggested": f"Suggested by {source.name}",
        "amended": f"Suggested by {source.name}, amended by a person",
    }[source.kind]


def _origin_of_claim(claim: Claim) -> str:
    is_reworded = claim.source.is_suggested and not claim.is_credited
    return claim.source_description if is_reworded else origin_of(claim.source)


def objects_for(recipe: Recipe) -> QuerySet[Object]:
    objects = Object.objects.filter(collection__name__in=recipe.collections, withheld=False)
    return Selected(recipe.within).of(objects)


def to_mend(left_out: Counter[str]) -> list[str]:
    """The rows that would have gone out, but for something that a person can put right."""
    reasons = [reason for reason in left_out if reason.startswith((NO_IMAGE, NEEDS_EDIT))]
    return [f"Rows left out: {left_out[reason]:,}. {reason.removesuffix('.')}." for reason in reasons]


class RecipeRows:
    """Afterwards `left_out` says how many rows were passed over, and why."""

    def __init__(self, recipe: Recipe, left_out: Counter[str] | None = None) -> None:
        self.recipe, self.admitted = recipe, recipe.admitted
        self.left_out = Counter[str]() if left_out is None else left_out
        self.met: defaultdict[str, set[str]] = defaultdict(set)  # the values that each filter could take
        self._filters = {
            "country": set(map(fold, recipe.countries)),
            "language": set(map(fold, recipe.languages)),
            "licence": set(map(fold, recipe.licences)),
        }

    def rows(self, progress: Progress) -> Iterator[Row]:
        """In the order of their objects' ids."""
        fields = [field.name for field in active_fields()]
        # An import of pairs states each entity's country and name only to file it. Those are no records.
        filing = set(Import.objects.filter(job__kind=PAIR_IMPORT).values_list("source", flat=True))
        for batch in in_batches(objects_for(self.recipe).prefetch_related("collection"), progress):
            claims, reviews = current_claims(obj.pk for obj in batch), field_reviews(batch)
            facts = facts_of(batch) if self.recipe.evidence == RowEvidence.ALL else {}
            pairs = self._pair_rows(batch)
            pair = next(pairs, None)
            for obj in batch:
                shown = replace(facts.get(obj.pk, Facts()), views=())  # the row holds its image itself
                for name in fields:
                    stated = [c for c in claims[obj.pk][name] if c.confirmed or c.source_id not in filing]
                    row = self._field_row(obj, name, stated, reviews[obj.pk, name], shown) if stated else None
                    if row and self._passes(row):
                        yield row
                while pair and pair.object_id == obj.pk:
                    if self._passes(pair):
                        yield pair
                    pair = next(pairs, None)

    def _passes(self, row: Row) -> bool:
        failed = []
        for name, wanted in self._filters.items():
            value = getattr(row, name) or NOT_RECORDED
            if len(self.met[name]) < MOST_OFFERED:
                self.met[name].add(value)
            if wanted and fold(value) not in wanted:
                failed.append(_FILTERED[name])
        self.left_out.update(failed[:1])
        return not failed

    def _field_row(
        self, obj: Object, name: str, claims: list[Claim], review: FieldReview, facts: Facts
    ) -> Row | None:
        trusted = {claim: trust for claim in claims if (trust := review.trust_in(claim)) in self.admitted}
        view = next(iter(obj.views.all()), None)
        if not (trusted and view) or review.is_disputed:
            reason = _LESS_TRUSTED if not trusted else Message("Reviewers disagree") if view else NO_IMAGE
            self.left_out[reason] += 1
            return None
        reviewers = min(map(review.reviewer_count, trusted))
        taught = in_one_language(reader_first(trusted, PROMPT_LANGUAGE))
        answer = "; ".join(claim.wording for claim in taught)
        right = {fold(answer), *(fold(claim.wording) for claim in claims)}
        languages = (language_code(claim.language) for claim in taught if claim.language)
        return Row(
            **_about(obj, view.image),
            field=name,
            pair_id=None,
            language=next(filter(None, languages), PROMPT_LANGUAGE),
            country=obj.country,
            question=neutralised(field_request(name, facts, TRAINING).prompt),
            evidence=self.recipe.evidence,
            answer=neutralised(answer),
            trust=next(level.value for level in reversed(Trust) if level in trusted.values()),
            reviewers=reviewers,
            source="; ".join(dict.fromkeys(map(_origin_of_claim, trusted))),
            rejected=[
                neutralised(one) for one in review.wrong_answers if reviewers and fold(one) not in right
            ],
            slices={"type": obj.object_type, "century": "" if obj.century is None else str(obj.century)},
            references=as_stored(references_in([claim for claim in claims if review.trust_in(claim)])),
        )

    def _pair_rows(self, objects: Sequence[Object]) -> Iterator[Row]:
        reviews = pair_reviews(objects)
        for pair, standing in queries.pairs_of(objects):
            review = reviews.get(pair.pk) or PairReview()
            if standing is queries.Trust.REVIEWED:
                trust = Trust.TWO if len(review.people) > 1 else Trust.PERSON
            else:
                trust = Trust.SOURCE
            if standing is queries.Trust.REJECTED:
                self.left_out[Message("Rejected")] += 1
            elif pair.status == Status.DISPUTED:
                self.left_out[Message("Its reviewers differ")] += 1
            elif standing is queries.Trust.UNCHECKED or trust not in self.admitted:
                self.left_out[_LESS_TRUSTED] += 1
            elif trust == Trust.SOURCE and pair.flags & Flag.FACT_CHANGED:
                self.left_out[Message("Its fact was corrected elsewhere")] += 1
            elif pair.lacks_image:
                self.left_out[NO_IMAGE] += 1
            elif fault := fault_of(pair):
                named = Message("Needs an edit: pair %(number)s. %(fault)s", number=str(pair.pk), fault=fault)
                self.left_out[named if len(self.left_out) < MOST_REASONS else NEEDS_EDIT] += 1
            else:
                yield _pair_row(pair, trust, review)


def _pair_row(pair: Pair, trust: Trust, review: PairReview) -> Row:
    wording, was = pair.wording, review.original
    is_corrected = pair.status == Status.CORRECTED
    is_source = pair.source.kind == Source.Kind.IMPORT
    rejected = []
    # An answer to a question that has since been rewritten was not necessarily wrong.
    if is_corrected and was and pair.source.kind != Source.Kind.PERSON and was.prompt == wording.prompt:
        rejected = [neutralised(was.answer)] if changes_fact(pair.kind, was, wording) else []
    return Row(
        **_about(pair.object, pair.image),
        field="",
        pair_id=pair.pk,
        language=pair.language,
        country=pair.bucket.country or pair.object.country,
        question=neutralised(_IMAGE_PLACE.sub(" ", wording.prompt).strip() if is_source else wording.prompt),
        answer=neutralised(wording.answer),
        trust=trust.value,
        reviewers=0 if trust == Trust.SOURCE else max(1, len(review.people)),
        source=origin_of(pair.source) + ", corrected by a person" * is_corrected,
        turns=[[neutralised(text) for text in turn] for turn in wording.turns],
        rejected=rejected,
        references=[[reference_of(pair), None, None]],
        kind=pair.kind,
        subject=pair.property,
        asked=question_for_model(pair),
        published=as_record(pair, neutralised),
    )


def _about(obj: Object, image: Image | None) -> dict[str, Any]:
    view = next((view for view in obj.views.all() if image and view.image_id == image.pk), None)
    credit, licence = (view and view.credit) or obj.credit_line, (view and view.licence) or obj.rights
    return {
        "object_id": obj.pk,
        "collection_id": obj.collection_id,
        "collection": obj.collection.name,
        "external_id": obj.external_id,
        "split": split_of(obj),
        "image": image and Picture(image.sha256, image.width, image.height, image.format, credit, licence),
        "region": obj.region,
        "licence": licence,
        "source_url": obj.source_url,
        "knowledge_labels": obj.knowledge_labels,
    }
