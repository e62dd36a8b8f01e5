"""One row of the review page: a field's catalogue value, proposal and verdict, and what was chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from zlib import crc32

from django.http import QueryDict

from curatorium.catalog.claims import wordings
from curatorium.catalog.fields import FIELDS, Field, FieldKind, in_order
from curatorium.catalog.models import Claim
from curatorium.catalog.queries import current_claims
from curatorium.catalog.value_languages import has_languages
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused, Stale
from curatorium.core.translation import Message, century_name, place_name, years_in_words
from curatorium.inference.proposals.models import Proposal
from curatorium.judging.cases import Label
from curatorium.judging.models import FAILED, Verdict
from curatorium.judging.queries import current_verdicts, holds
from curatorium.review.contentious.wordings import OUTDATED, TERM_CATALOGUED, wording_doubts
from curatorium.review.decisions import Choice
from curatorium.review.exclusions import REPLACED, held_back
from curatorium.review.grounds import Grounds
from curatorium.review.models import Action, Decision, Item
from curatorium.review.queries import latest_decisions, proposals_in
from curatorium.review.second_review import first_reviews, seconded_by
from curatorium.review.statements import Statement
from curatorium.review.states import awaiting_second
from curatorium.review.worth import is_gap
from curatorium.terms.dates import parse_years
from curatorium.terms.text import fold

_ALTERNATIVES = 3
_WORTH_A_LOOK = 0.4


@dataclass
class FieldRow:
    field: Field
    claims: list[Claim]
    proposal: Proposal
    verdict: Verdict | None
    decision: Decision | None
    is_blind: bool = False
    from_source: bool = False
    held_back: str = ""  # why only a choice on this field can accept it
    doubt: str = ""  # about its wording or the catalogue's: see `wording_doubts`
    is_queued: bool = False  # its run picked it out for review
    awaits_second: bool = False
    seconded_by: int | None = None  # in a second review, who has dealt with it already
    is_closed: bool = False  # that was someone else
    grounds: Grounds | None = None  # only where the row is drawn
    # As the form has it.
    seen: Sequence[str] | None = None  # its `shown` when the page was drawn, if the form says
    action: str = ""
    typed: Sequence[Statement] = ()
    keeps_others: bool = False
    replaces_languages: bool = False
    reply: str = ""

    @property
    def agrees(self) -> bool:
        """Accepting then leaves the catalogue's wording, which is usually the fuller."""
        if not self.claims or self.from_source:
            return False
        if self.verdict and self.verdict.label == Label.CORRECT and not self.is_reworded:
            return True
        # An auditor says only whether it is right, and corrects the field to change it.
        return self.is_blind or fold(self.proposal.value) in (fold(claim.wording) for claim in self.claims)

    @property
    def is_reworded(self) -> bool:
        """The proposal does without a contentious or outdated wording that the catalogue has."""
        is_same = fold(self.proposal.value) in (fold(claim.wording) for claim in self.claims)
        return self.doubt in (TERM_CATALOGUED, OUTDATED) and not is_same

    @property
    def adds_link(self) -> bool:
        """The catalogue has the proposal's very words, without their identifier."""
        held = [(claim.wording, claim.authority) for claim in self.claims]
        return bool(self.proposal.authority) and held == [(self.proposal.value, "")] and not self.is_blind

    @property
    def is_queried(self) -> bool:
        """The field is filled, and was queued to be looked at again."""
        return self.is_queued and bool(self.claims) and not (self.is_done or self.is_blind or self.agrees)

    @property
    def is_doubted(self) -> bool:
        return self.is_queried and not is_gap(self.claims)

    @property
    def is_long_shot(self) -> bool:
        """Its best guess would only distract."""
        return (
            not (self.proposal.value or self.is_queried) and (self.proposal.confidence or 0) < _WORTH_A_LOOK
        )

    @property
    def hint(self) -> str:
        """A region, a century or a span of years is stored in English. Anything else is the model's own."""
        hint = self.proposal.evidence.get("hint", "")
        if self.field.kind in (FieldKind.PLACE, FieldKind.CULTURE):
            return hint and place_name(hint)
        if self.field.kind is FieldKind.DATE and (years := parse_years(hint)):
            middle = (years.begin + years.end) // 200
            ours = (years_in_words(years), century_name(middle + (middle >= 0)))
            return next((one for one in ours if one == hint), hint)
        return hint

    @property
    def is_replaced(self) -> bool:
        return self.held_back == REPLACED

    @property
    def can_accept(self) -> bool:
        return self.proposal.status == Proposal.Status.PROPOSED and not self.is_replaced

    @property
    def is_done(self) -> bool:
        return bool(self.decision or self.seconded_by)

    @property
    def safe_action(self) -> str:
        """What "Accept all" does. It replaces nothing, and vouches only for what the proposal bears out."""
        if self.is_done or self.is_blind or self.from_source or self.is_replaced or self.is_queried:
            return ""
        if any(one.machine_made for one in self.claims):
            return ""
        disputed = self.verdict is not None and self.verdict.contradiction
        is_safe = self.can_accept and not (disputed or self.held_back)
        if not self.claims:
            return Action.ACCEPT if is_safe else ""
        # Of several values, agreeing with one says nothing for the others.
        is_plain = len(self.claims) == 1 or self.proposal.value in (one.wording for one in self.claims)
        return Action.ACCEPT if is_safe and self.agrees and is_plain else Action.LEAVE

    @property
    def shown(self) -> dict[str, str]:
        """What the row holds and each key would do, for the form to bring back.

        The object's version is not enough: a verdict or a retried proposal arrives without changing it.
        """
        meanings = {
            "holds": [claim.pk for claim in self.claims],
            "all": (self.proposal.pk, str(self.safe_action)),
            "accept": (self.proposal.pk, self.can_accept, self.agrees),
            **self.offers,
        }
        return {name: f"{name}:{crc32(ascii(meaning).encode()):x}" for name, meaning in meanings.items()}

    def is_as_seen(self, name: str) -> bool:
        return self.seen is None or name not in self.shown or self.shown[name] in self.seen

    @property
    def has_changed(self) -> bool:
        """Whether the catalogue's value has, since the page that sent the form was drawn."""
        return bool(self.seen) and not self.is_as_seen("holds")

    @property
    def offers(self) -> dict[str, str]:
        """The other values that one key takes, by the action that names each."""
        if self.is_replaced:
            return {}
        known = [self.proposal.value, self.proposal.evidence.get("hint", ""), *wordings(self.claims)]
        others = [one for one in self.proposal.alternatives if fold(one) not in map(fold, known)]
        return {f"alternative-{number}": value for number, value in enumerate(others[:_ALTERNATIVES], 1)}

    @property
    def has_languages(self) -> bool:
        return has_languages(self.claims) or any(claim.language for claim in self.claims)

    @property
    def starting_text(self) -> str:
        if self.claims or self.is_replaced:
            return self.claims[0].wording if len(self.claims) == 1 else ""
        return self.proposal.value

    def choice(self) -> Choice | None:
        if not self.action:
            return None
        label = self.field.label.lower()
        if self.has_changed:
            raise Stale(
                Message("The %(field)s has changed since you opened it. Nothing was saved.", field=label)
            )
        if not self.is_as_seen(self.action) or (self.is_replaced and self.action == Action.ACCEPT):
            raise Stale(
                Message(
                    "What is offered for the %(field)s has changed since you opened it. Nothing was saved.",
                    field=label,
                )
            )
        # A failed proposal is replaced when the run is retried, so nothing may point at it.
        proposal = (
            None if self.proposal.status == Proposal.Status.FAILED or self.is_replaced else self.proposal
        )
        if self.action == Action.CORRECT or self.action in self.offers:
            return Choice(
                self.field.name,
                Action.CORRECT,
                proposal,
                statements=self._statements(),
                reply=self.reply,
                keeps_languages=not self.replaces_languages,
            )
        if self.action not in Action.values:
            raise Refused(Message("That choice for the %(field)s is no longer on offer.", field=label))
        keep_wording = self.agrees and not self.adds_link
        return Choice(
            self.field.name,
            Action(self.action),
            proposal,
            keep_wording=keep_wording,
            keeps_terms=not self.is_blind,
            reply=self.reply,
        )

    def choice_of_accept_all(self) -> Choice | None:
        """It accepts only where the page said that it would."""
        if not self.safe_action or self.seen == []:
            return None
        if self.safe_action == Action.ACCEPT and self.is_as_seen("all"):
            keep_wording = len(self.claims) == 1  # of several, only the one that it repeats is confirmed
            return Choice(self.field.name, Action.ACCEPT, self.proposal, keep_wording=keep_wording)
        return replace(self, action=Action.LEAVE).choice() if self.claims else None

    def _statements(self) -> list[Statement]:
        held = {claim.wording: Statement.of(claim) for claim in self.claims}
        if offered := self.offers.get(self.action):
            return [Statement(offered)]
        typed = self.typed or [Statement("")]
        said = [held.get(one.wording, one) if one == Statement(one.wording) else one for one in typed]
        return [*held.values(), *said] if self.keeps_others else said


def typed_in(form: QueryDict, name: str) -> list[Statement]:
    """The corrections for a field, without the boxes that were left empty."""
    parts = ("value", "qualifier", "citation", "authority", "language")
    rows = zip_longest(*(form.getlist(f"{part}-{name}") for part in parts), fillvalue="")
    return [Statement(*row) for row in rows if "".join(row).strip()]  # type: ignore[arg-type]


def seen_in(form: QueryDict, name: str | int) -> list[str] | None:
    """What the page showed for a field or a card: nothing, if it was not there. None if it does not say."""
    if not any(key.startswith("shown-") for key in form):
        return None
    return form.get(f"shown-{name}", "").split()


def rows_of(
    item: Item, form: QueryDict, second: User | None = None, one_by_one: bool = False, every: bool = False
) -> list[FieldRow]:
    """A `second` reviewer is shown the fields as the first found them.

    Choices that were made `one_by_one` are never held back, so that is then not looked up.
    Without `every`, a filled field that the item does not ask about has no row.
    """
    made = proposals_in(item, with_replaced=True)
    order = [field.name for field in in_order(one.field for one in made)]
    proposals = sorted(made, key=lambda proposal: order.index(proposal.field))
    barred: dict[int, str] = {one.pk: REPLACED for one in proposals if vars(one)["is_replaced"]}
    awaited, seconded = (awaiting_second(item), seconded_by(item)) if second else (set(), {})
    claims = current_claims([item.object_id])[item.object_id]
    verdicts, decisions = current_verdicts(proposals), latest_decisions(proposals)
    # A field that was on the page stays, even if a later run has taken it over since.
    kept = {one.field for one in decisions.values()} | awaited | {key.partition("-")[2] for key in form}
    every = every or item.fields == []
    if second:
        firsts = first_reviews(item)
        claims.update({name: first.before for name, first in firsts.items()})
        # The judge may since have seen the first reviewer's value.
        earlier = Verdict.objects.filter(decisions__in=[first.decision for first in firsts.values()])
        verdicts |= {verdict.proposal_id: verdict for verdict in earlier}
        decisions = {pk: one for pk, one in decisions.items() if one.submission.user_id is None}
    blind = bool(second) or item.hides_verdicts
    doubts = wording_doubts(proposals, {item.object_id: claims}, blind)
    if not one_by_one:
        barred = held_back(proposals, blind, doubts)
    rows = []
    for proposal in proposals:
        name, why = proposal.field, barred.get(proposal.pk, "")
        is_blank = not (claims[name] or proposal.value)
        if not (every or item.asks(name) or is_blank or name in kept):
            continue
        verdict = None if item.hides_verdicts or why == REPLACED else verdicts.get(proposal.pk)
        if verdict and verdict.label != FAILED and not holds(verdict, claims[name]):
            verdict = None
        rows.append(
            FieldRow(
                FIELDS[name],
                claims[name],
                proposal,
                verdict,
                decisions.get(proposal.pk),
                is_blind=item.hides_verdicts,
                from_source=item.from_source,
                held_back=why,
                doubt=doubts.get(proposal.pk, ""),
                is_queued=name in (item.fields or ()),
                awaits_second=name in awaited,
                seconded_by=seconded.get(name),
                is_closed=bool(second and seconded.get(name, second.pk) != second.pk),
                seen=seen_in(form, name),
                action=form.get(f"action-{name}", ""),
                typed=typed_in(form, name),
                keeps_others=f"also-{name}" in form,
                replaces_languages=f"every-{name}" in form,
                reply=form.get(f"reply-{name}", ""),
            )
        )
    return rows


def choices_in(item: Item, form: QueryDict, second: User | None = None) -> list[Choice]:
    accept_all = "accept_all" in form
    rows = rows_of(item, form, second, one_by_one=not accept_all)
    made = (row.choice_of_accept_all() if accept_all and not row.action else row.choice() for row in rows)
    return list(filter(None, made))
