"""Bringing files in through the browser: sending them, looking them over, and confirming."""

import io
import os
from itertools import zip_longest

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST

from curatorium.catalog.images import SIZES
from curatorium.catalog.queries import collections_of
from curatorium.core.accounts.access import SignedIn, requires
from curatorium.core.accounts.roles import Permission
from curatorium.core.errors import Refused
from curatorium.core.numbers import as_id
from curatorium.core.pictures import UnreadableImage, open_picture
from curatorium.imports import uploads
from curatorium.imports.culturalground.plans import Choice
from curatorium.imports.culturalground.recognising import recognise
from curatorium.imports.culturalground.uploads import look_over_pairs
from curatorium.imports.models import Upload
from curatorium.imports.previews import earlier_choices, preview
from curatorium.imports.readers import TARGETS
from curatorium.terms.text import storable


def _own_upload(request: SignedIn, pk: int | None) -> Upload:
    upload = get_object_or_404(Upload, pk=pk, user=request.user)
    upload.touched = timezone.now()
    upload.save(update_fields=["touched"])
    return upload


@requires(Permission.IMPORT)
@require_POST
def send(request: SignedIn) -> HttpResponse:
    """Takes a few files, or pieces of large ones, at a time, since one request may hold only a hundred."""
    form = request.POST
    upload = _own_upload(request, as_id(form["upload"])) if "upload" in form else uploads.begin(request.user)
    if "first" in form:
        uploads.forget_arriving(upload)
    try:
        pieces = zip_longest(request.FILES.getlist("piece"), form.getlist("path"), form.getlist("offset"))
        for piece, path, offset in pieces:
            if piece is None:
                raise Refused(f"“{storable(path or '')[:200]}” did not arrive. Send it again.")
            uploads.receive(upload, path or piece.name or "", as_id(offset) or 0, piece.chunks())
        if "last" in form and not upload.started_id:
            for fault in uploads.complete(upload):
                messages.error(request, f"{fault} It was left out, and the other files are kept.")
            upload.column_map = upload.column_map or earlier_choices(upload)
            upload.save(update_fields=["column_map"])
    except Refused as refusal:
        kept = " The earlier files and your choices are kept." * uploads.go_on_without(upload)
        return JsonResponse({"error": f"{refusal}{kept}"}, status=400)
    return JsonResponse({"upload": upload.pk, "next": reverse("ingest:upload", args=[upload.pk])})


@requires(Permission.IMPORT)
def look_over(request: SignedIn, pk: int) -> HttpResponse:
    upload, error = _own_upload(request, pk), ""
    do = None if request.headers.get("HX-Request") else request.POST.get("do")  # a refresh never confirms
    if upload.started_id:
        return redirect("ingest:import", upload.started_id)
    if do == "discard":
        uploads.discard(upload)
        return redirect("ingest:imports")
    if "without" in request.POST:
        is_left = uploads.go_on_without(upload, request.POST["without"])
        return redirect("ingest:upload", pk) if is_left else redirect("ingest:imports")
    if upload.name and (plan := recognise(upload.folder, None, Choice())):
        return look_over_pairs(request, upload, plan, confirmed=do == "import")
    if request.method == "POST":
        upload.collection = storable(request.POST.get("collection", ""))
        upload.column_map = {} if do == "guess" else upload.column_map | _changed_columns(request.POST)
    shown = preview(upload)
    if request.method == "POST" and not shown.refusal:
        upload.save(update_fields=["collection", "column_map"])
    if do == "import" and shown.is_ready:
        try:
            return redirect("ingest:import", uploads.confirm(upload, "fetch_images" in request.POST).pk)
        except Refused as refusal:
            error = str(refusal)
    context = {
        "upload": upload,
        "preview": shown,
        "error": error,
        "parts": uploads.parts_of(upload)[:10] if shown.refusal else [],
        "collections": collections_of(request.user),
    }
    return render(request, "imports/upload.html", context, status=400 if error else 200)


def _changed_columns(form: QueryDict) -> dict[str, list[str]]:
    """Only what the person changed, so that the rest of the guess can follow from it."""
    chosen = {
        target: list(dict.fromkeys(filter(None, form.getlist(f"map-{target}"))))
        for target in TARGETS
        if f"map-{target}" in form
    }
    return {target: names for target, names in chosen.items() if names != form.getlist(f"was-{target}")}


@requires(Permission.IMPORT)
@cache_control(private=True, max_age=600)
def thumbnail(request: SignedIn, pk: int) -> HttpResponse:
    folder = get_object_or_404(Upload, pk=pk, user=request.user).folder.resolve()
    path = folder / storable(request.GET.get("path", ""))
    if not os.path.realpath(path).startswith(f"{folder}{os.sep}"):
        raise Http404
    try:
        open_picture(path, SIZES["thumb"]).pixels.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    except UnreadableImage as error:
        raise Http404 from error
    return HttpResponse(jpeg.getvalue(), content_type="image/jpeg")
