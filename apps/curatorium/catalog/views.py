from django.http import FileResponse, Http404, HttpResponseBase
from django.views.decorators.cache import cache_control

from curatorium.catalog.images import SIZES, viewable
from curatorium.catalog.models import ObjectImage
from curatorium.catalog.queries import open_to
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.pictures import UnreadableImage


@requires(Permission.VIEW)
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
