"""Uploads, which are looked over and then confirmed, and the imports that they become."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from curatorium.catalog.queries import find_collection, open_to
from curatorium.core.accounts.roles import Permission
from curatorium.core.api import (
    ApiView,
    Document,
    JobSerializer,
    Strict,
    an_id,
    by_name,
    checked,
    many,
    name_of,
    texts,
)
from curatorium.core.errors import Refused, Stale
from curatorium.core.jobs.models import Job
from curatorium.imports import harvesting, uploads, views, web_images
from curatorium.imports.actions import ImportControls
from curatorium.imports.culturalground.plans import Choice
from curatorium.imports.forms import HarvestForm
from curatorium.imports.models import Import, Problem, Upload, WebImage
from curatorium.imports.pipeline import importer_for
from curatorium.imports.previews import ROWS_READ, Preview, earlier_choices, preview
from curatorium.imports.readers import ENCODINGS
from curatorium.terms.text import storable


class FilesSerializer(Strict):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        min_length=1,
        help_text="Tables, images, archives.",
    )
    paths = texts(required=False, help_text="A name for each file, which may hold folders.")
    offset = serializers.IntegerField(default=0, min_value=0, help_text="Where a piece of one file begins.")
    complete = serializers.BooleanField(default=True, help_text="False while more files or pieces follow.")

    def validate(self, given: Document) -> Document:
        if "paths" in given and len(given["paths"]) != len(given["files"]):
            raise serializers.ValidationError({"paths": ["Give one for each file."]})
        if given["offset"] and len(given["files"]) > 1:
            raise serializers.ValidationError({"offset": ["It goes with a piece of one file."]})
        return given


class UploadChoicesSerializer(Strict):
    collection = serializers.CharField(max_length=200, help_text="The import creates it if it is new.")
    encoding = serializers.ChoiceField(list(ENCODINGS), allow_blank=True, help_text="Empty to detect it.")
    mapping = by_name(
        texts(), help_text="Columns by field, in place of earlier choices. The rest is guessed."
    )
    without = serializers.CharField(help_text="One of `parts`, to drop.")


class ProblemSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Problem.Kind.values)
    place = serializers.CharField()
    text = serializers.CharField()


class PreviewRecordSerializer(serializers.Serializer):
    external_id = serializers.CharField()
    values = by_name(texts())
    images = texts()


class PreviewPairSerializer(serializers.Serializer):
    language = serializers.CharField()
    kind = serializers.CharField()
    question = serializers.CharField()
    answer = serializers.CharField()


class UploadPreviewSerializer(serializers.Serializer):
    ready = serializers.BooleanField(source="is_ready")
    refusal = serializers.CharField(source="obstacle", help_text="Why it is not ready.")
    format = serializers.CharField()
    columns = texts()
    mapping = by_name(texts(), help_text="The columns that would fill each field.")
    unused = texts()
    examples = by_name(serializers.CharField(), help_text="A cell of each column.")
    new = serializers.IntegerField(help_text=f"The counts are of the first {ROWS_READ} records.")
    known = serializers.IntegerField()
    rejected = serializers.IntegerField()
    pictured = serializers.IntegerField()
    has_more = serializers.BooleanField()
    records = PreviewRecordSerializer(many=True, source="first_records")
    pairs = PreviewPairSerializer(many=True)
    problems = ProblemSerializer(many=True)
    unmatched = ProblemSerializer(many=True, help_text="Images that would go to no object.")


class UploadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(help_text="Empty until it is complete.")
    collection = serializers.CharField()
    encoding = serializers.CharField()
    mapping = by_name(texts(), source="column_map", help_text="Chosen, or remembered from earlier imports.")
    started = serializers.IntegerField(source="started_id", allow_null=True, help_text="Its import.")


class OneUploadSerializer(UploadSerializer):
    parts = texts(help_text="Its files and folders.")
    warnings = texts(help_text="Why an archive that has just been sent was left out.")
    preview = UploadPreviewSerializer(allow_null=True, help_text="Null once it has been started.")


class NewImportSerializer(Strict):
    upload = an_id()
    collection = serializers.CharField(required=False, max_length=200, help_text="Unless the upload has one.")
    fetch_images = serializers.BooleanField(default=False, help_text="Those that records give by address.")
    countries = texts(required=False, help_text="Of pairs.")
    languages = texts(required=False, help_text="Of pairs.")
    limit = serializers.IntegerField(required=False, min_value=1, max_value=2**31 - 1, help_text="Of pairs.")


class ImportSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="source.name")
    collection = serializers.CharField(source="collection.name")
    started_by = name_of("source.user.username")
    job = JobSerializer()
    fetching = JobSerializer(allow_null=True)
    withdrawal = JobSerializer(allow_null=True)
    mapping = by_name(texts())
    unused = texts()

    class Meta:
        model = Import
        fields = read_only_fields = (
            "id", "name", "collection", "started_by", "job", "fetching", "withdrawal", "format", "mapping",
            "unused", "finished", "created", "updated", "unchanged", "rejected", "warned", "conflicts",
            "removed", "restored", "kept",
        )  # fmt: skip


class OneImportSerializer(ImportSerializer):
    web_images = by_name(serializers.IntegerField(), source="by_state", help_text="How many, by state.")

    class Meta:
        model = Import
        fields = read_only_fields = (*ImportSerializer.Meta.fields, "web_images")


class ImportFilterSerializer(Strict):
    collection = serializers.CharField(required=False)


class ProblemFilterSerializer(Strict):
    kind = serializers.ChoiceField(Problem.Kind.values, required=False)


class FailedImageSerializer(serializers.Serializer):
    external_id = serializers.CharField(source="object.external_id")
    url = serializers.CharField()
    error = serializers.CharField()


class ImportControlSerializer(Strict):
    action = serializers.ChoiceField([one for one in ImportControls.allowed if one != "withdraw"])


class NewHarvestSerializer(Strict):
    address = serializers.CharField(help_text="Of an OAI-PMH repository.")


class HarvestSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    job = JobSerializer()
    upload = serializers.IntegerField(allow_null=True, help_text="Null until all of it has arrived.")


class HostsSerializer(Strict):
    hosts = texts(max_length=1000)


class _View(ApiView):
    permission = Permission.IMPORT

    def upload(self, pk: int) -> Upload:
        upload = get_object_or_404(Upload, pk=pk, user=self.user)
        if self.request.method not in SAFE_METHODS:
            Upload.objects.filter(pk=pk).update(touched=timezone.now())
        return upload

    def imports(self) -> QuerySet[Import]:
        related = ("collection", "source__user", "job", "fetching", "withdrawal")
        return open_to(self.user, Import.objects.select_related(*related))

    def record(self, pk: int) -> Import:
        return get_object_or_404(self.imports(), pk=pk)

    def whole(self, pk: int, status: int = 200) -> Response:
        record = self.record(pk)
        counted = dict(record.web_images.values_list("state").annotate(Count("pk")))
        vars(record)["by_state"] = {state: counted.get(state, 0) for state in WebImage.State.values}
        return Response(OneImportSerializer(record).data, status)


def _obstacle(shown: Preview) -> str:
    needs_id = 'No column is plainly the id. Name one in `mapping`, as {"id": ["Inventory"]}.'
    return needs_id if shown.needs_id else shown.refusal


def _looked_over(upload: Upload, shown: Preview | None = None, warnings: Sequence[str] = ()) -> Document:
    if shown := None if upload.started_id else shown or preview(upload):
        records = [
            {
                "external_id": card.record.external_id,
                "values": {name: [one.wording for one in said] for name, said in card.record.fields.items()},
                "images": card.images,
            }
            for card in shown.cards
        ]
        vars(shown).update(obstacle=_obstacle(shown), first_records=records)
    vars(upload).update(parts=uploads.parts_of(upload), warnings=warnings, preview=shown)
    return OneUploadSerializer(upload).data


def _receive(upload: Upload, given: Document) -> Document:
    """A fault loses the files that were arriving, and none of those that were complete."""
    warnings = []
    try:
        for name, file in zip(
            given.get("paths") or [one.name for one in given["files"]], given["files"], strict=True
        ):
            uploads.receive(upload, name, given["offset"], file.chunks())
        if given["complete"]:
            warnings = uploads.complete(upload)
            upload.column_map = upload.column_map or earlier_choices(upload)
            upload.save(update_fields=["column_map"])
    except Refused:
        uploads.go_on_without(upload)
        raise
    return _looked_over(upload, warnings=warnings)


def _choose(upload: Upload, given: Document) -> Preview:
    """Choices under which the files cannot be read are not kept."""
    was_for, upload.collection = upload.collection, given.get("collection", upload.collection)
    upload.encoding = given.get("encoding", upload.encoding)
    if "mapping" in given:
        upload.column_map = {storable(name): columns for name, columns in given["mapping"].items()}
    if upload.collection != was_for:
        upload.column_map |= earlier_choices(upload, upload.collection)
    if (shown := preview(upload)).refusal:
        raise Refused(shown.refusal)
    upload.save(update_fields=["collection", "column_map", "encoding"])
    return shown


class Uploads(_View):
    parser_classes = [MultiPartParser]
    serializer_class = FilesSerializer

    @extend_schema(responses=UploadSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your own that have not been started. They are dropped a day after they were last changed."""
        return self.page(Upload.objects.filter(user=self.user, started=None), many(UploadSerializer))

    @extend_schema(responses={201: OneUploadSerializer})
    def post(self, request: Request) -> Response:
        """Send files, and see what they would become. Nothing is imported yet."""
        given = self.given()
        return Response(_receive(uploads.begin(self.user), given), 201)


class MoreFiles(_View):
    parser_classes = [MultiPartParser]
    serializer_class = FilesSerializer

    @extend_schema(responses=OneUploadSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Add files, or the next piece of a large one. Sending a piece again is harmless."""
        return Response(_receive(self.upload(pk), self.given()))


class OneUpload(_View):
    serializer_class = UploadChoicesSerializer

    def unstarted(self, pk: int) -> Upload:
        if (upload := self.upload(pk)).started_id:
            raise Stale(f"These files have become import {upload.started_id}.")
        return upload

    @extend_schema(responses=OneUploadSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(_looked_over(self.upload(pk)))

    @extend_schema(responses=OneUploadSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Say how it is to be read, and get a new preview."""
        upload, given = self.unstarted(pk), self.given()
        if "without" not in given:
            return Response(_looked_over(upload, _choose(upload, given)))
        if len(given) > 1 or given["without"] not in (parts := uploads.parts_of(upload)) or len(parts) < 2:
            raise Refused("`without` is sent alone, and names one of several `parts`.")
        uploads.go_on_without(upload, given["without"])
        return Response(_looked_over(upload))

    def delete(self, request: Request, pk: int) -> Response:
        uploads.discard(self.unstarted(pk))
        return Response(status=204)


class Imports(_View):
    serializer_class = NewImportSerializer

    @extend_schema(parameters=[ImportFilterSerializer], responses=ImportSerializer(many=True))
    def get(self, request: Request) -> Response:
        imports = self.imports()
        if name := self.asked(ImportFilterSerializer).get("collection"):
            imports = imports.filter(collection=find_collection(self.user, name))
        return self.page(imports, many(ImportSerializer))

    @extend_schema(responses={202: OneImportSerializer})
    def post(self, request: Request) -> Response:
        """Start importing an upload. Asking again gives the same import."""
        given = self.given()
        upload = self.upload(given["upload"])
        if upload.started_id:
            if given.get("collection", upload.collection) != upload.collection:
                raise Stale(f"These files have become import {upload.started_id}, in another collection.")
            return self.whole(upload.started_id, 202)
        if not given.get("collection", upload.collection):
            raise serializers.ValidationError({"collection": ["Say which collection it goes into."]})
        if obstacle := _obstacle(shown := _choose(upload, given)):
            raise Refused(obstacle)
        choice = Choice.typed(given.get("countries", ()), given.get("languages", ()), given.get("limit"))
        if choice != Choice() and not shown.plan:
            raise Refused("`countries`, `languages` and `limit` choose among pairs, and these are not pairs.")
        importer = importer_for(uploads.material_of(upload), choice)
        return self.whole(uploads.confirm(upload, importer, given["fetch_images"]).pk, 202)


class OneImport(_View):
    @extend_schema(responses=OneImportSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return self.whole(pk)


class Problems(_View):
    @extend_schema(parameters=[ProblemFilterSerializer], responses=ProblemSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Rejected records, warnings, unmatched images, and what a withdrawal kept."""
        problems = self.record(pk).problems.filter(**self.asked(ProblemFilterSerializer))
        return self.page(problems.defer("raw"), many(ProblemSerializer))


class FailedImages(_View):
    @extend_schema(responses=FailedImageSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Images that were given by address, and could not be fetched."""
        failed = self.record(pk).web_images.filter(state=WebImage.State.FAILED)
        return self.page(failed.select_related("object").defer("object__raw"), many(FailedImageSerializer))


class Rejected(_View):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Any, pk: int) -> HttpResponseBase:
        """The rejected records with their reasons, as a file to mend and import again."""
        return views.rejected(request, pk)


class Control(_View):
    serializer_class = ImportControlSerializer

    @extend_schema(responses={202: OneImportSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Pause or resume it, or start or stop fetching its images."""
        ImportControls(self.record(pk), self.user).apply(self.given()["action"])
        return self.whole(pk, 202)


class Withdraw(_View):
    @extend_schema(request=None, responses={202: OneImportSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Take out what it brought, but for what people have worked on. Its job is `withdrawal`."""
        ImportControls(self.record(pk), self.user).withdraw()
        return self.whole(pk, 202)


def _harvest(job: Job) -> Document:
    return HarvestSerializer({"id": job.pk, "job": job, "upload": job.params.get("upload")}).data


class Harvests(_View):
    serializer_class = NewHarvestSerializer

    @extend_schema(responses={202: HarvestSerializer})
    def post(self, request: Request) -> Response:
        """Start harvesting a repository into an upload."""
        address = checked(HarvestForm(self.given()))["address"]
        return Response(_harvest(harvesting.start_harvest(address, self.user)), 202)


class OneHarvest(_View):
    serializer_class = HarvestSerializer

    def get(self, request: Request, pk: int) -> Response:
        return Response(_harvest(get_object_or_404(Job, pk=pk, kind=harvesting.KIND, started_by=self.user)))


class Hosts(ApiView):
    """The hosts that may be fetched from though their addresses are private."""

    permission = Permission.ADMINISTER
    serializer_class = HostsSerializer

    def get(self, request: Request) -> Response:
        return Response({"hosts": web_images.allowed_hosts()})

    def put(self, request: Request) -> Response:
        web_images.allow_hosts(self.user, self.given()["hosts"])
        return self.get(request)


urlpatterns = [
    path("uploads/", Uploads.as_view()),
    path("uploads/<int:pk>/", OneUpload.as_view()),
    path("uploads/<int:pk>/files/", MoreFiles.as_view()),
    path("harvests/", Harvests.as_view()),
    path("harvests/<int:pk>/", OneHarvest.as_view()),
    path("imports/", Imports.as_view()),
    path("imports/hosts/", Hosts.as_view()),
    path("imports/<int:pk>/", OneImport.as_view()),
    path("imports/<int:pk>/problems/", Problems.as_view()),
    path("imports/<int:pk>/failed-images/", FailedImages.as_view()),
    path("imports/<int:pk>/rejected/", Rejected.as_view()),
    path("imports/<int:pk>/control/", Control.as_view()),
    path("imports/<int:pk>/withdraw/", Withdraw.as_view()),
]
