"""The choices with which a batch is started in the browser."""

from typing import Any

from django import forms
from django.conf import settings

from curatorium.catalog.models import Collection
from curatorium.catalog.queries import collections_of
from curatorium.core.accounts.models import User
from curatorium.core.translation import Message, language_name, translated
from curatorium.inference.proposals.models import Profile
from curatorium.inference.proposals.profiles import ModelChoice, choose_model
from curatorium.pairmaking.actions import start_batch
from curatorium.pairmaking.models import Batch, Plan
from curatorium.pairmaking.wikidata.criteria import KINDS
from curatorium.pairmaking.wikidata.dumps import SUFFIXES
from curatorium.terms.text import storable

DUMPS = "dumps"


def dumps_offered() -> dict[str, str]:
    """Their paths by name. Only a command may read a dump from anywhere else."""
    files = sorted((settings.CURATORIUM_HOME / DUMPS).glob("[!.]*"))
    return {
        one.name: str(one)
        for one in files
        if one.suffix.lower() in SUFFIXES and one.name == storable(one.name)
    }


def _text(label: str, help_text: str = "", **more: Any) -> forms.CharField:
    more = {"required": False, "max_length": 300, **more}
    return forms.CharField(label=label, help_text=help_text, widget=forms.TextInput({"dir": "auto"}), **more)


def _model(label: str, use: Profile.Use) -> forms.ModelChoiceField:
    profiles = Profile.objects.filter(use=use).order_by("name")
    return forms.ModelChoiceField(profiles, label=label, required=False, empty_label=Message("The default"))


class AddressesForm(forms.Form):
    wikidata_api = forms.CharField(label=Message("Wikidata’s API"), required=False)
    commons_api = forms.CharField(label=Message("Commons’ API"), required=False)


class BatchForm(forms.Form):
    limit = forms.IntegerField(
        label=Message("At most"),
        help_text=Message("Objects. Empty means all."),
        required=False,
        initial=50,
        min_value=1,
        max_value=2**31 - 1,
    )
    languages = forms.MultipleChoiceField(
        label=Message("Languages"),
        widget=forms.CheckboxSelectMultiple({"class": "languages"}),
        initial=["en"],
        error_messages={"required": Message("Choose a language or more.")},
    )
    refine = forms.BooleanField(
        label=Message("Have a language model reword them"), required=False, initial=True
    )
    refiner = _model(Message("Language model"), Profile.Use.JUDGING)
    filter = forms.BooleanField(
        label=Message("Have a vision model check the images"), required=False, initial=True
    )
    filterer = _model(Message("Vision model"), Profile.Use.PROPOSING)

    def __init__(self, user: User, languages: list[str], data: Any = None, initial: Any = None) -> None:
        super().__init__(data, initial=initial)
        self.user, self.parts = user, dict[str, Any](self.fields)
        self.parts["languages"].choices = sorted(
            ((one, language_name(one)) for one in languages), key=lambda one: translated(one[1])
        )
        for name in ("refiner", "filterer"):
            if not self.parts[name].queryset.exists():
                del self.fields[name]
        self.order_fields([name for name in self.fields if name not in BatchForm.base_fields])

    def selection(self) -> dict[str, Any]:
        """The parts of the plan that say what to make pairs from."""
        raise NotImplementedError

    def start(self) -> Batch:
        given = self.cleaned_data
        plan = Plan(
            given["languages"], given["limit"], 0, given["refine"], given["filter"], **self.selection()
        )
        refiner, filterer = (
            ModelChoice(profile.engine, profile) if (profile := given.get(name)) else choose_model(use=use)
            for name, use in (("refiner", Profile.Use.JUDGING), ("filterer", Profile.Use.PROPOSING))
        )
        return start_batch(str(given["collection"]), plan, refiner, filterer, self.user)


class ClaimsForm(BatchForm):
    collection = forms.ModelChoiceField(
        Collection.objects.none(), label=Message("Collection"), to_field_name="name", empty_label=None
    )
    words = _text(Message("Only objects with the words"))
    include_imported = forms.BooleanField(
        label=Message("Use imported values that nobody has reviewed, too"),
        help_text=Message(
            "Doubtful attributions, values that only a model gave and withheld objects are never used."
        ),
        required=False,
    )
    catalogue_language = _text(
        Message("Language of the catalogue"),
        Message("Titles and cultures are asked about in their own language only."),
        initial="English",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.parts["collection"].queryset = collections_of(self.user)

    def selection(self) -> dict[str, Any]:
        chosen = {name: self.cleaned_data[name] for name in ("words", "include_imported")}
        return {**chosen, "catalogue_language": self.cleaned_data["catalogue_language"] or "en"}


class WikidataForm(BatchForm):
    countries = _text(Message("Countries"), Message("Names or Wikidata ids, with commas between."))
    kinds = _text(Message("Kinds"), Message("Wikidata ids, or: %(choices)s.", choices=", ".join(KINDS)))
    dump = forms.ChoiceField(
        label=Message("Read from"),
        help_text=Message(
            "A dump in the folder “%(folder)s” of Curatorium’s home is offered here.", folder=DUMPS
        ),
        required=False,
    )
    offline = forms.BooleanField(
        label=Message("Take labels from the dump too, and fetch no images"), required=False
    )
    collection = _text(
        Message("Into the collection"),
        Message("A new one, or one that exists."),
        required=True,
        initial="Wikidata",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = dumps_offered()
        self.parts["dump"].choices = [("", Message("Wikidata’s API")), *((name, name) for name in names)]
        if not names:
            del self.fields["offline"]

    def selection(self) -> dict[str, Any]:
        given = self.cleaned_data
        dump = dumps_offered().get(given["dump"], "")
        lists = {
            name: list(filter(None, map(str.strip, given[name].split(","))))
            for name in ("countries", "kinds")
        }
        return {"wikidata": True, "dump": dump, "offline": given.get("offline", False), **lists}
