from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from curatorium.accounts.access import SignedIn, requires
from curatorium.accounts.roles import May
from curatorium.catalog.fields import active_fields
from curatorium.catalog.queries import current_claims, objects_of
from curatorium.review.queries import standing_decisions


@requires(May.VIEW)
def one_object(request: SignedIn, pk: int) -> HttpResponse:
    obj = get_object_or_404(objects_of(request.user).select_related("collection"), pk=pk)
    claims = current_claims([obj.pk])[obj.pk]
    context = {
        "object": obj,
        "fields": [(field, claims[field.name]) for field in active_fields()],
        "items": obj.items.select_related("run").order_by("-pk")[:10],
        "decisions": standing_decisions()
        .filter(object=obj)
        .select_related("submission__user")
        .order_by("-pk")[:50],
    }
    return render(request, "site/object.html", context)


urlpatterns = [path("objects/<int:pk>/", one_object, name="object")]
