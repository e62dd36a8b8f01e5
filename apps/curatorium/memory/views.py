from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.catalog.queries import objects_of
from curatorium.memory.actions import start_embedding
from curatorium.memory.queries import latest_embedding_job, similar_objects
from curatorium.proposals.queries import proposable


@requires(May.VIEW)
def similar(request: SignedIn, pk: int) -> HttpResponse:
    """The panel on an object's page. A POST has the collection's images looked at."""
    obj = get_object_or_404(proposable(objects_of(request.user)), pk=pk)
    job = latest_embedding_job(obj.collection_id)
    if request.method == "POST" and not (job and job.is_running):
        job = start_embedding(obj.collection, request.user)
    context = {"object": obj, "job": job, "similar": similar_objects(request.user, obj)}
    return render(request, "memory/similar.html", context)
