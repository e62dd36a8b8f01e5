from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST

from curatorium.catalog.image_text import start_reading_object
from curatorium.catalog.images import SIZES, viewable
from curatorium.catalog.models import ObjectImage
from curatorium.catalog.queries import objects_of, open_to
from curatorium.catalog.templatetags.image_text import text_panel
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.pictures import UnreadableImage


@requires(Permission.SIGN_IN)
@cache_control(private=True, max_age=3600)
def image(request: SignedIn, pk: int, size: str) -> HttpResponseBase:
    views = open_to(request.user, ObjectImage.objects.filter(image=pk), "object__collection")
    view = views.select_related("image").first()
    if view is None or size not in SIZES:
        raise Http404
    try:
        return FileResponse(viewable(view.image, size).open("rb"), content_type="image/jpeg")
    except (OSError, UnreadableImage) as error:
        raise Http404 from error


@requires(Permission.VIEW)
def text(request: SignedIn, pk: int) -> HttpResponse:
    obj = get_object_or_404(objects_of(request.user), pk=pk)
    return render(request, "catalog/text_panel.html", text_panel(obj, request.user))


@requires(Permission.ANNOTATE)
@require_POST
def read_text(request: SignedIn, pk: int) -> HttpResponse:
    start_reading_object(get_object_or_404(objects_of(request.user), pk=pk), request.user)
    return redirect(reverse("object", args=[pk], fragment="text-read"))
