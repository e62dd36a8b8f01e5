"""Source communities' reviewers."""

from django.test import Client

from curatorium.catalog.communities import name_community, open_objects, set_community
from tests.support.making import make_user


def reviewer_of(community, name=None):
    set_community(None, person := make_user("community", name), community)
    return person


def new_reviewer(objects, name="Haida Nation"):
    """Of a new community, to which these objects are open."""
    open_objects(None, community := name_community(None, name), objects)
    return reviewer_of(community)


def signed_in(user):
    (client := Client()).force_login(user)
    return client
