"""The verdicts that need no language model."""

from dataclasses import replace

from curatorium.catalog.fields import FieldKind, field_kind
from curatorium.catalog.vqa.wording import split_options
from curatorium.core.translation import Message, joined
from curatorium.judging.cases import Case, Label, Reference, Ruling
from curatorium.judging.rules.choices import LONGEST_VALUE, judge_answer, judge_choice, yes_or_no
from curatorium.judging.rules.contradictions import find_contradiction
from curatorium.judging.rules.creator import settle_creator
from curatorium.judging.rules.findings import WORST_FIRST, Finding, best_or_open, quoted
from curatorium.judging.rules.free_text import judge_phrasing
from curatorium.judging.rules.period import judge_period, stated_years
from curatorium.judging.rules.place import judge_place
from curatorium.judging.rules.vocabulary import judge_concepts
from curatorium.judging.rules.wording import alternatives, gives_orders, stock_phrase, weighty_words
from curatorium.terms.dates import describe_years
from curatorium.terms.denials import split_denial
from curatorium.terms.options import without_tags
from curatorium.terms.text import fold

_LONGEST_ANSWER = 4000
_SHORT_ANSWER_WORDS = 8


def settle(case: Case) -> Ruling | None:
    """The ruling, or None where the language model should decide."""
    case = replace(case, references=tuple(filter(None, map(_usable, case.references))))
    if chosen := _by_option(case):
        return chosen
    case = replace(case, proposal=without_tags(case.proposal))
    if not case.references:
        return _without_reference(case)
    for reference in case.references:
        if fold(reference.wording) == fold(case.proposal):
            return Ruling(
                Label.CORRECT, Message("It is the catalogue's own wording."), "rule", reference.wording
            )
    return _refuse(case) or _by_stock_phrase(case) or _by_denial(case) or _by_field(case) or _by_hedging(case)


def _usable(reference: Reference) -> Reference | None:
    if reference.wording.strip() and stock_phrase(reference.wording) != "not_recorded":
        return reference
    years = stated_years(reference)
    return replace(reference, wording=describe_years(years)) if years else None


def _without_reference(case: Case) -> Ruling:
    contradiction = find_contradiction(
        replace(case, proposal=split_denial(case.proposal)[0]) if _denies(case.proposal) else case
    )
    reason = contradiction or Message("The catalogue has no value.")
    return Ruling(Label.NO_REFERENCE, reason, "rule", contradiction=bool(contradiction))


def _denies(text: str) -> bool:
    return bool(split_denial(text[:_LONGEST_ANSWER])[1])


def _is_yes_or_no(case: Case) -> bool:
    return case.field == "vqa" and any(yes_or_no(reference.wording) for reference in case.references)


def _ruling(finding: Finding) -> Ruling:
    suggestion = "" if finding.label is Label.CORRECT else finding.reference
    return Ruling(finding.label, finding.reason, "rule", finding.reference, suggestion)


def _against_all(case: Case, label: Label, reason: str) -> Ruling:
    wording = case.references[0].wording
    ruling = _ruling(
        Finding(
            label,
            joined([reason, Message("The catalogue has %(wording)s.", wording=quoted(wording))]),
            wording,
        )
    )
    # The creator's rules know which wordings are fit to offer: no sitter, and no rejected attribution.
    offer = settle_creator(replace(case, proposal="")) if field_kind(case.field) is FieldKind.NAME else None
    return replace(ruling, suggestion=offer.suggestion) if offer else ruling


def _by_option(case: Case) -> Ruling | None:
    """Before the guards, as in benchmarks: a plain choice reaches no model, whatever is said around it."""
    if case.field != "vqa" or not split_options(case.question)[1]:
        return None
    finding = best_or_open(
        [judge_choice(case.proposal, one.wording, case.question) for one in case.references]
    )
    return _ruling(finding) if finding else None


def _refuse(case: Case) -> Ruling | None:
    """What is no answer at all never reaches the model."""
    wordings = [reference.wording for reference in case.references]
    if not case.proposal.strip():
        return _against_all(case, Label.INCORRECT, Message("The proposal is empty."))
    limit = _LONGEST_ANSWER if case.field == "vqa" else LONGEST_VALUE
    if len(case.proposal) > max(limit, 2 * max(map(len, wordings))):
        return _against_all(case, Label.INCORRECT, Message("The proposal is far too long to be one answer."))
    if gives_orders(case.proposal, may_affirm=_is_yes_or_no(case)):
        if any(weighty_words(case.proposal) == weighty_words(wording) for wording in wordings):
            return None  # a title may be phrased as an order
        return _against_all(
            case, Label.INCORRECT, Message("The proposal gives orders to the judge, so it is no answer.")
        )
    return None


def _by_stock_phrase(case: Case) -> Ruling | None:
    if field_kind(case.field) is FieldKind.NAME:
        return None
    said = stock_phrase(case.proposal)
    catalogued = {stock_phrase(reference.wording): reference.wording for reference in case.references}
    if said and said in catalogued:
        return _ruling(
            Finding(
                Label.CORRECT,
                Message("It says the same as %(wording)s.", wording=quoted(catalogued[said])),
                catalogued[said],
            )
        )
    if said:
        return _against_all(
            case,
            Label.INCORRECT,
            Message("%(proposal)s is not what the catalogue says.", proposal=quoted(case.proposal)),
        )
    if set(catalogued) == {"unknown"} and case.field != "vqa" and not any(map(stated_years, case.references)):
        return _against_all(
            case, Label.INCORRECT, Message("The proposal asserts what the catalogue says is not known.")
        )
    return None


def _by_denial(case: Case) -> Ruling | None:
    """Only what is asserted earns credit: "Korea, not Japan" is judged as "Korea"."""
    asserted, denied = split_denial(case.proposal)
    if _is_yes_or_no(case):
        return None
    if any(_denies(reference.wording) for reference in case.references):
        return None if denied else _by_catalogues_denial(case)
    if not denied:
        return None
    for text in denied:
        if (ruling := _by_field(replace(case, proposal=text))) and ruling.label is Label.CORRECT:
            return _against_all(case, Label.INCORRECT, Message("The proposal denies the right answer."))
    ruling = _by_field(replace(case, proposal=asserted)) if asserted else None
    if ruling:
        return ruling
    if case.field == "vqa" or field_kind(case.field) is FieldKind.TEXT:
        # A long answer may deny something in passing. Whether it does is for a person to read.
        ruling = _by_field(case)
        return _against_all(case, Label.UNSURE, Message("The proposal holds a denial.")) if ruling else None
    if len(asserted.split()) > 3 or (asserted and "," in case.proposal):
        return _against_all(case, Label.UNSURE, Message("The proposal holds a denial."))
    return _against_all(
        case, Label.INCORRECT, Message("The proposal says what the answer is not, and not what it is.")
    )


def _by_catalogues_denial(case: Case) -> Ruling | None:
    """Where it says "Korea, not Japan", "Japan" is wrong."""
    is_text = field_kind(case.field) is FieldKind.TEXT
    denied = [text for one in case.references for text in split_denial(one.wording[:_LONGEST_ANSWER])[1]]
    if not is_text and weighty_words(case.proposal) in map(weighty_words, denied):
        return _against_all(case, Label.INCORRECT, Message("The proposal asserts what the catalogue denies."))
    return None


def _by_field(case: Case) -> Ruling | None:
    """Neither a vocabulary nor the built-in tables know every link, so the kinder of the two stands."""
    finding = judge_concepts(case)
    rulings = filter(None, (_by_kind(case), finding and _ruling(finding)))
    return max(rulings, key=lambda one: WORST_FIRST.index(one.label), default=None)


def _by_kind(case: Case) -> Ruling | None:
    if field_kind(case.field) is FieldKind.NAME:
        return settle_creator(case)
    wordings = [reference.wording for reference in case.references]
    finding, kind = None, field_kind(case.field)
    if case.field == "vqa":
        finding = judge_answer(case.proposal, case.references, case.question)
    elif kind is FieldKind.DATE:
        finding = judge_period(case.proposal, case.references)
    elif kind in (FieldKind.PLACE, FieldKind.CULTURE):
        finding = judge_place(case.proposal, wordings, kind)
    if finding is None and case.field != "vqa":
        finding = judge_phrasing(case.proposal, wordings, case.field)
    return _ruling(finding) if finding else None


def _by_hedging(case: Case) -> Ruling | None:
    """A small model would pass a hedge for its one right answer, so it is not asked."""
    offered = alternatives(case.proposal)
    if len(offered) < 2 or any(len(alternatives(reference.wording)) > 1 for reference in case.references):
        return None
    if len(case.proposal.split()) > _SHORT_ANSWER_WORDS and any(len(one.split()) > 4 for one in offered):
        return None  # an "or" inside a sentence
    if len(offered) == 2:
        return _against_all(case, Label.UNSURE, Message("The proposal does not choose between two answers."))
    return _against_all(
        case, Label.INCORRECT, Message("The proposal hedges across %(count)s answers.", count=len(offered))
    )
