"""One field's proposal: a value if one is safe, or else a hint, with the runners-up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from curatorium.catalog.broader_terms import Hierarchy, Term, Tier
from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.catalog.glossaries.finder import Finder
from curatorium.catalog.vocabularies.thesaurus import Thesaurus
from curatorium.inference.evidence import Candidate, EvidenceKind
from curatorium.learning.weighing.options import QUOTED, Found, Option, hierarchy_of, is_region, options_of
from curatorium.learning.weighing.trust import SUREST, TrackRecord, Trust, support_for

SAFE = 0.5  # more likely right than wrong
ALTERNATIVES = 3
ANSWER = "answer"  # the basis of a model's candidate
_NEGLIGIBLE, _NEGLIGIBLE_LEAD = 0.01, 0.1
_WEAK_LEAD_CEILING = 0.5  # a likeness never proves a hand


@dataclass(frozen=True)
class Offer:
    wording: str
    confidence: float  # in the wording
    chance: float  # of its country, culture, century or maker
    hierarchy: Hierarchy
    candidates: Sequence[Candidate]  # that back it, the one that words it first
    is_specific: bool = True
    is_weak_lead: bool = False

    @property
    def kinds(self) -> set[EvidenceKind]:
        return {item.kind for one in self.candidates for item in one.evidence}

    @property
    def is_quoted(self) -> bool:
        return bool(self.kinds & QUOTED)


@dataclass(frozen=True)
class Outcome:
    offers: Sequence[Offer] = ()  # the best guess first
    is_shown: bool = False  # whether the best guess is the value
    hint: str = ""
    support: float = 0.0  # for the model's answer: see trust.support_for
    is_barred: bool = False  # the likeliest answer is a contentious term from other objects

    @property
    def value(self) -> str:
        return self.offers[0].wording if self.is_shown else ""

    @property
    def alternatives(self) -> list[str]:
        wordings = dict.fromkeys(one.wording for one in self.offers if one.chance >= _NEGLIGIBLE)
        return [wording for wording in wordings if wording != self.value][:ALTERNATIVES]


class Weighing:
    """The candidates for one object and field."""

    def __init__(
        self,
        field: str,
        found: Found,
        trust: Trust,
        precedents: int = 0,
        thesaurus: Thesaurus | None = None,
        finder: Finder | None = None,
    ) -> None:
        self.field, self._trust, self.precedents = field, trust, precedents
        self._thesaurus, self._finder = thesaurus, finder
        self._hints = [one for candidates in found.values() for one in candidates if one.is_hint]
        chances = trust.chances(options_of(field, found))
        self._options = {option.hierarchy.main: (option, chance) for option, chance in chances.items()}

    def worded(self, answer: Candidate) -> Candidate:
        """A model's answer in the vocabulary's wording, as the other candidates are."""
        if not self._thesaurus:
            return answer
        return replace(answer, value=self._thesaurus.preferred([answer.value])[answer.value])

    def support(self, answer: Candidate) -> float:
        of_none = 1 - sum(chance for _, chance in self._options.values())
        return support_for(self._chance(hierarchy_of(self.field, answer.value).main), of_none)

    def outcome(
        self, answer: Candidate | None = None, record: TrackRecord | None = None, lenient: bool = False
    ) -> Outcome:
        """With a model's answer and record, if any. If `lenient`, an unsafe answer is shown too."""
        if answer is None or record is None:
            return self._settled([self._offer(*one) for one in self._options.values()])
        if is_region(self.field, answer.value):
            alone = self.outcome()
            is_hint = (lenient or record.is_good(self.field)) and not alone.is_shown
            return replace(alone, hint=answer.value) if is_hint else alone
        said, support = hierarchy_of(self.field, answer.value), self.support(answer)
        before, by_record = self._chance(said.main), record.chance(self.field, support)
        chance = max(before, by_record)
        rivals = [
            self._offer(option, theirs * (1 - chance) / (1 - before))
            for main, (option, theirs) in self._options.items()
            if main != said.main
        ]
        own = Offer(answer.value, min(by_record, SUREST), chance, said, [answer])
        is_good = record.is_good(self.field)
        if said.main in self._options:
            backed = self._offer(self._options[said.main][0], chance)
            lead, rest = (own, backed) if is_good else (backed, own)
            own = replace(lead, candidates=[*lead.candidates, *rest.candidates])
        # Until its record says otherwise, only the object's own words outrank a model that is thought good.
        is_outranked = any(one.is_quoted and one.chance > chance for one in rivals)
        stands = is_good and record.is_untried(self.field) and not is_outranked
        outcome = self._settled([own, *rivals], stands)
        if lenient and not outcome.is_shown:
            # A model's own description is of use even where no catalogue would word it so.
            is_description = field_kind(self.field) in (FieldKind.TEXT, FieldKind.TERM)
            likelier = [
                one for one in rivals if one.chance > chance and one.is_specific and not one.is_weak_lead
            ]
            first = own if is_description else max(likelier, key=lambda one: one.chance, default=own)
            outcome = self._settled([first, *(one for one in (own, *rivals) if one is not first)], True)
        return replace(outcome, support=support)

    def _chance(self, main: Term) -> float:
        return min(self._options[main][1], 0.999) if main in self._options else 0.0

    def _settled(self, offers: list[Offer], first_stands: bool = False) -> Outcome:
        offers = [one for one in offers if not one.is_weak_lead or one.chance >= _NEGLIGIBLE_LEAD]
        offers[first_stands:] = sorted(offers[first_stands:], key=lambda one: -one.chance)
        allowed = [self._without_borrowed_terms(one) for one in offers]
        if allowed and not allowed[0]:  # its votes still count, or a runner-up would pass for the answer
            return Outcome([*filter(None, allowed)], hint=self._hint(offers), is_barred=True)
        offers = [*filter(None, allowed)]
        if offers and (first_stands or _is_safe(offers[0])):
            return Outcome(offers, is_shown=True)
        return Outcome(offers, hint=self._hint(offers))

    def _terms(self, text: str) -> set[str]:
        return set(self._finder.keys_in(text, self.field)) if self._finder else set()

    def _without_borrowed_terms(self, offer: Offer) -> Offer | None:
        """Only the object's own words or the model's may bring a contentious term into a proposal."""
        if not self._terms(offer.wording):
            return offer
        quoted = [item.text for one in offer.candidates for item in one.evidence if item.kind in QUOTED]
        answers = [one.value for one in offer.candidates if one.basis == ANSWER]
        own = self._terms(" | ".join(quoted + answers))
        others = [one.value for one in offer.candidates if not one.is_hint]
        # Another wording must claim no more than this one did.
        plain = [one for one in others if not hierarchy_of(self.field, one).details]
        fit = (one for one in (offer.wording, *plain * (not offer.is_weak_lead)) if self._terms(one) <= own)
        return replace(offer, wording=wording) if (wording := next(fit, None)) else None

    def _offer(self, option: Option, chance: float) -> Offer:
        chance = max(chance, 1e-9)
        detailed = [(self._trust.of_detail(one, chance), one) for one in option.worded if one.is_detailed]
        sure, lead = max(detailed, key=lambda pair: pair[0], default=(0.0, option.backing[0]))
        wording = lead.candidate.value
        if sure < SAFE:
            sure, lead = chance, (option.worded or option.backing)[0]
            is_plain = not (lead.is_detailed or lead.candidate.is_hint)
            wording = lead.candidate.value if is_plain else lead.hierarchy.main.wording
        candidates = [lead.candidate, *(one.candidate for one in option.backing if one is not lead)]
        is_specific = bool(option.worded) and not is_region(self.field, wording)
        offer = Offer(wording, min(sure, SUREST), chance, lead.hierarchy, candidates, is_specific)
        if field_kind(self.field) is FieldKind.NAME and offer.kinds == {EvidenceKind.PRECEDENT}:
            # The doubt is part of the wording, so that it reaches the catalogue if the lead is accepted.
            confidence = min(sure, _WEAK_LEAD_CEILING)
            return replace(offer, wording=f"Possibly {wording}", confidence=confidence, is_weak_lead=True)
        return offer

    def _hint(self, offers: Sequence[Offer]) -> str:
        """The narrowest region or span that is safe."""
        pooled: Counter[Term] = Counter()
        for offer in offers:
            pooled.update(dict.fromkeys([*offer.hierarchy.broader, *self._broader(offer)], offer.chance))
        vague = [one.candidates[0].value for one in offers[:1] if one.chance >= SAFE and not one.is_specific]
        safe = sorted((term for term in pooled if pooled[term] >= SAFE), key=lambda t: (t.width, -pooled[t]))
        stated = sorted((one for one in self._hints if one.strength >= SAFE), key=lambda one: -one.strength)
        hints = [*vague, *(term.wording for term in safe), *(one.value for one in stated)]
        return next((hint for hint in hints if not self._terms(hint)), "")

    def _broader(self, offer: Offer) -> list[Term]:
        """The vocabulary's. The deeper one lies the narrower it is. The top of a tall tree says nothing."""
        meaning = self._thesaurus and self._thesaurus.meaning(offer.wording)
        above = meaning.broader[::-1][len(meaning.broader) > 2 :] if meaning else ()
        return [Term(Tier.BROAD, uri, label, -1 - depth) for depth, (uri, label) in enumerate(above)]


def _is_safe(offer: Offer) -> bool:
    return offer.is_specific and (offer.chance if offer.is_weak_lead else offer.confidence) >= SAFE
