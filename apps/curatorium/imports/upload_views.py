"""Bringing files in through the browser: sending them, looking them over, and confirming."""

import io
import os

from django.contrib import messages
from django.http import Http404, HttpResponse, JsonResponse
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
from curatorium.core.forms import as_id, cleaned
from curatorium.core.pictures import UnreadableImage, open_picture
from curatorium.core.translation import Message, joined, translated
from curatorium.imports import uploads
from curatorium.imports.forms import PiecesForm, UploadForm
from curatorium.imports.models import Upload
from curatorium.imports.pipeline import importer_for
from curatorium.imports.previews import earlier_choices, preview
from curatorium.terms.text import storable


def _own_upload(request: SignedIn, pk: int | None) -> Upload:
    upload = get_object_or_404(Upload, pk=pk, user=request.user)
    upload.touched = timezone.now()
    upload.save(update_fields=["touched"])
    return upload


@requires(Permission.IMPORT)
@require_POST
def send(request: SignedIn) -> HttpResponse:
    form = PiecesForm(request.POST)
    given = cleaned(form)
    upload = (
        _own_upload(request, as_id(given["upload"][-1])) if given["upload"] else uploads.begin(request.user)
    )
    if given["first"]:
        uploads.forget_arriving(upload)
    try:
        for path, offset, piece in form.pieces(request.FILES):
            uploads.receive(upload, path, offset, piece.chunks())
        if given["last"] and not upload.started_id:
            for fault in uploads.complete(upload):
                messages.error(
                    request, joined([fault, Message("It was left out, and the other files are kept.")])
                )
            upload.column_map = upload.column_map or earlier_choices(upload)
            upload.save(update_fields=["column_map"])
    except Refused as refusal:
        kept = (
            Message("The earlier files and your choices are kept.") if uploads.go_on_without(upload) else ""
        )
        return JsonResponse({"error": translated(joined([str(refusal), kept]))}, status=400)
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
    form = UploadForm(request.POST or None, initial={"encoding": upload.encoding})
    if form.is_valid():
        was_for = upload.collection
        upload.collection, upload.encoding = form.cleaned_data["collection"], form.cleaned_data["encoding"]
        upload.column_map = {} if do == "guess" else upload.column_map | form.changed_columns()
        if upload.collection not in ("", was_for):
            upload.column_map |= earlier_choices(upload, upload.collection)
    shown = preview(upload)
    if form.is_valid() and not shown.refusal:
        upload.save(update_fields=["collection", "column_map", "encoding"])
    if form.errors:
        error = " ".join(str(text) for texts in form.errors.values() for text in texts)
    elif do == "import" and shown.is_ready:
        try:
            importer = importer_for(uploads.material_of(upload), form.choice())
            record = uploads.confirm(upload, importer, form.cleaned_data["fetch_images"])
            return redirect("ingest:import", record.pk)
        except Refused as refusal:
            error = str(refusal)
    context = {
        "upload": upload,
        "form": form,
        "plan": shown.plan,
        "preview": shown,
        "error": error,
        "parts": uploads.parts_of(upload)[:10] if shown.refusal else [],
        "collections": collections_of(request.user),
    }
    return render(request, "imports/upload.html", context, status=400 if error else 200)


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
