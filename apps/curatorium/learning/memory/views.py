from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from curatorium.catalog.queries import objects_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.inference.proposals.queries import proposable
from curatorium.learning.memory.actions import start_embedding
from curatorium.learning.memory.queries import latest_embedding_job, similar_objects


@requires(Permission.VIEW)
def similar(request: SignedIn, pk: int) -> HttpResponse:
    """The panel on an object's page. A POST has the collection's images looked at."""
    obj = get_object_or_404(proposable(objects_of(request.user)), pk=pk)
    job = latest_embedding_job(obj.collection_id)
    if request.method == "POST" and not (job and job.is_running):
        job = start_embedding(obj.collection, request.user)
    context = {"object": obj, "job": job, "similar": similar_objects(request.user, obj)}
    return render(request, "learning/memory/similar.html", context)
