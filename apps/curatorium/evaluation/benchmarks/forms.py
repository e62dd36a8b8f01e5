"""Choosing what to run, and sending a benchmark's files or a log."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import pgettext_lazy

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import collections_of
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message
from curatorium.evaluation.benchmarks import actions
from curatorium.evaluation.benchmarks.logs import LONGEST_NAME
from curatorium.evaluation.benchmarks.models import BenchmarkRun
from curatorium.evaluation.benchmarks.probe.settings import FORMS, TWISTS, USUAL, WORDING, Setting
from curatorium.evaluation.benchmarks.queries import with_questions
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import choose_model, default_for

_OFFERED = [
    *map(Setting, FORMS),
    *(Setting(twist=twist) for twist in TWISTS),
    *(Setting(form, language) for form in ("open", "random") for language in WORDING if language != "en"),
]


class _Form(forms.Form):
    """Several stand on one page, and `prefix` keeps their fields apart."""

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self.user, self.label_suffix = user, ""


class PublishedForm(_Form):
    prefix = "published"
    collection = forms.ModelChoiceField(
        Collection.objects.none(), label=Message("Collection"), empty_label=None
    )
    model = forms.ModelChoiceField(Profile.objects.none(), label=Message("Model"), required=False)
    limit = forms.IntegerField(
        label=Message("Most pictures"),
        required=False,
        min_value=1,
        help_text=Message("A random sample. All, if left empty."),
    )

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(user, *args)
        offered: dict[str, Any] = self.fields
        self.collections = (with_questions if self.prefix == "published" else collections_of)(user)
        offered["collection"].queryset = self.collections
        offered["model"].empty_label = Message(
            "The default: %(model)s", model=default_for(Profile.Use.PROPOSING).model_name
        )
        offered["model"].queryset = Profile.objects.filter(use=Profile.Use.PROPOSING).order_by("name")

    def start(self) -> BenchmarkRun:
        given = self.cleaned_data
        model = choose_model(given["model"].name if given["model"] else "")
        start = actions.start_published if self.prefix == "published" else actions.start_probe
        settings, seed = given.get("settings", ()), given.get("seed") or 0
        return start(given["collection"], model, self.user, settings, seed, given["limit"])


class ProbeForm(PublishedForm):
    prefix = "probe"
    settings = forms.MultipleChoiceField(
        label=pgettext_lazy("of a benchmark", "Settings"),
        choices=[(str(one), one.label) for one in _OFFERED],
        initial=USUAL,
        widget=forms.CheckboxSelectMultiple,
        help_text=Message("The prompts and their translations are model-written."),
    )
    seed = forms.IntegerField(
        label=Message("Seed"),
        initial=0,
        required=False,
        min_value=0,
        max_value=actions.MOST_SEED,
        help_text=Message(
            "Decides the options, their order and the hints. Keep it the same to compare models."
        ),
    )

    @property
    def parts(self) -> list[dict[str, Any]]:
        fields = list(self)
        return [
            {"visible_fields": fields[:3], "non_field_errors": self.non_field_errors()},
            {"visible_fields": fields[3:]},
        ]


class _SeveralFiles(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    widget = _SeveralFiles

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        return [super(_FilesField, self).clean(one, initial) for one in data or [None]]


class FilesForm(_Form):
    prefix = "files"
    sent = _FilesField(
        label=Message("Files"),
        help_text=Message("Parquet or JSON Lines files, or one archive of them or of Country211's folders."),
    )
    images = forms.FileField(
        label=Message("Images"),
        required=False,
        help_text=Message("An archive. Only MaRVL's JSON Lines files need one."),
    )
    collection = forms.CharField(label=Message("Name of its collection"), max_length=200)


class LogForm(_Form):
    prefix = "log"
    file = forms.FileField(
        label=Message("Sample log"), help_text=Message("What lmms-eval writes with --log_samples.")
    )
    name = forms.CharField(label=Message("Name of the model"), max_length=LONGEST_NAME)
