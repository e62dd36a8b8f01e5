from typing import Any

from django.core.management.base import CommandParser

from curatorium.catalog import communities
from curatorium.catalog.models import Community
from curatorium.core.accounts.models import User
from curatorium.core.errors import Refused
from curatorium.site import commands
from curatorium.site.selection_options import add_selection_options, selection_in
from curatorium.terms.text import storable

_NEED_OTHER = {"rename": "the new name", "join": "a person's name", "leave": "a person's name"}


class Command(commands.Command):
    help = "Add a source community, say who reviews for it, and open objects to it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["list", "add", "remove", *_NEED_OTHER, "open", "close"])
        parser.add_argument("name", nargs="?", default="", help="the community's")
        parser.add_argument("other", nargs="?", default="", help="the person, or the new name")
        add_selection_options(parser)

    def run(self, **options: Any) -> commands.Outcome:
        action, name, other = options["action"], options["name"], options["other"]
        selects = action in ("open", "close")
        if not selects and any(options[one] for one in ("collection", "within", "id", "dry_run")):
            raise Refused("Only open and close take a selection or --dry-run.")
        if action == "list":
            every = [*map(communities.described, Community.objects.all())]
            return commands.Outcome(every, "\n".join(map(_line, every)) or "There are no communities.")
        if bool(other) != (action in _NEED_OTHER):
            raise Refused(
                f"After the community's name, {action} takes {_NEED_OTHER.get(action, 'no other')}."
            )
        community = (
            communities.name_community(None, name) if action == "add" else communities.find_community(name)
        )
        counts, said = {}, ""
        if action == "remove":
            communities.remove_community(None, community)
            return commands.Outcome({"removed": community.name}, f"“{community}” is removed.")
        if action == "rename":
            communities.name_community(None, other, community)
        elif other:
            person = User.objects.named(other)
            if person is None or (action == "leave" and person not in communities.reviewers_of(community)):
                raise Refused(f"There is no such reviewer as “{storable(other)}”.")
            communities.set_community(None, person, community if action == "join" else None)
        elif selects:
            preview = selection_in(options)
            change = communities.open_objects if action == "open" else communities.close_objects
            counts = {"count": preview.count, "changed": 0}
            if not options["dry_run"]:
                counts["changed"] = change(None, community, preview.objects, preview.description)
            said = f"Objects selected: {counts['count']:,}. Changed: {counts['changed']:,}.\n"
        data = communities.described(community)
        return commands.Outcome(data | counts, said + _line(data))


def _line(data: dict[str, Any]) -> str:
    return (
        f"{data['name']}: {data['objects']:,} objects. Reviewers: {', '.join(data['reviewers']) or 'none'}."
    )
