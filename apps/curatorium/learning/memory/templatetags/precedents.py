from django import template

from curatorium.inference.proposals.models import Proposal
from curatorium.learning.memory.queries import Evidence, evidence_for

register = template.Library()


@register.simple_tag(takes_context=True)
def evidence_of(context: template.RequestContext, proposal: Proposal) -> Evidence | None:
    """The first row of a page reads the evidence of all the object's fields."""
    if not proposal.evidence:
        return None
    read = vars(context.request).setdefault("evidence", {})
    key = proposal.run_id, proposal.object_id
    if key not in read:
        siblings = Proposal.objects.filter(run=proposal.run_id, object=proposal.object_id)
        read[key] = evidence_for(context["user"], siblings)
    return read[key].get(proposal.pk)
