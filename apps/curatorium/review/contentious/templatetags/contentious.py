"""Marking and explaining contentious terms, wherever a page shows a value, a proposal or a pair."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from curatorium.catalog.glossaries.finder import Finder
from curatorium.catalog.glossaries.queries import current_finder
from curatorium.catalog.models import Claim
from curatorium.catalog.vqa.models import Pair
from curatorium.inference.proposals.models import Proposal
from curatorium.review.contentious.queries import Flagged, flagged_in, terms_in_claims, terms_in_pairs
from curatorium.terms.spotting import composed

register = template.Library()
_NOTES = "review/contentious/notes.html"


@register.simple_tag(takes_context=True)
def glossary(context: template.Context) -> Finder | None:
    """Looked up once for a request."""
    kept = vars(getattr(context, "request", context))
    if "finder" not in kept:
        kept["finder"] = current_finder()
    return kept["finder"]


@register.simple_tag(takes_context=True)
def marked(context: template.Context, text: str, field: str, language: str = "") -> SafeString:
    if not ((finder := glossary(context)) and (spots := finder.spots(text, field, language))):
        return escape(text)
    text, parts, at = composed(text), [], 0
    for start, end, _ in spots:
        parts.append(format_html('{}<mark class="contentious">{}</mark>', text[at:start], text[start:end]))
        at = end
    return mark_safe("".join([*parts, escape(text[at:])]))


def _notes(found: Iterable[Flagged], **more: Any) -> dict[str, Any]:
    return {
        "terms": list({one.term.key: one for one in sorted(found, key=lambda one: not one.kept_by)}.values()),
        **more,
    }


@register.inclusion_tag(_NOTES, takes_context=True)
def notes_on_claims(context: template.Context, claims: Iterable[Claim]) -> dict[str, Any]:
    finder = glossary(context)
    holding = [one for one in claims if finder and finder.spots(one.wording, one.field, one.language)]
    return _notes(one for own in terms_in_claims(holding).values() for one in own)


@register.inclusion_tag(_NOTES, takes_context=True)
def notes_on_proposal(
    context: template.Context, proposal: Proposal, claims: Iterable[Claim]
) -> dict[str, Any]:
    """With the catalogue's. It does not say who has kept one, since the review may be blind."""
    said = [(proposal.value, ""), *((one.wording, one.language) for one in claims)]
    finder = glossary(context)
    return _notes(
        one for text, language in said if finder for one in flagged_in(finder, text, proposal.field, language)
    )


@register.inclusion_tag(_NOTES, takes_context=True)
def notes_on_pair(context: template.Context, pair: Pair) -> dict[str, Any]:
    return _notes(terms_in_pairs([pair]).get(pair, ()) if glossary(context) else ())
