import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given, settings
from hypothesis import strategies as st

from curatorium.core.accounts.roles import GRANTS, Role
from curatorium.site.access.configuration import Grant, passwords_from, sign_on_from


def environment(groups="staff=viewer", **more):
    given = {"ISSUER": "https://login.example.org/", "CLIENT_ID": "site", "GROUPS": groups, **more}
    return {f"CURATORIUM_OIDC_{name}": value for name, value in given.items()}


@pytest.mark.parametrize(
    ("typed", "group", "role", "collections"),
    [
        (" Museum IT = Admin ;", "Museum IT", "admin", None),
        ("x=viewer\r\n/museum/asia=curator: Asia , 한국\r\n", "/museum/asia", "curator", {"Asia", "한국"}),
        ("cn=admin,ou=groups,dc=museum=viewer", "cn=admin,ou=groups,dc=museum", "viewer", None),
        ("cn=admin,ou=groups=viewer:Asia", "cn=admin,ou=groups", "viewer", {"Asia"}),
        (
            'urn:mace:a=annotator:"Prints, Maps; Books",Asia',
            "urn:mace:a",
            "annotator",
            {"Prints, Maps; Books", "Asia"},
        ),
    ],
)
def test_rules_are_read_as_people_type_them(typed, group, role, collections):
    assert sign_on_from(environment(typed)).grant_for([group]) == Grant(role, collections)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"GROUPS": "staff=boss"}, "“staff=boss” is not GROUP=ROLE"),
        ({"GROUPS": "staff=curator:"}, "is not GROUP=ROLE"),
        ({"GROUPS": "it=admin,staff=viewer"}, "Put “;” between"),
        ({"GROUPS": "asia=curator:Asia, it=admin"}, "Put “;” between"),
        ({"GROUPS": "it=admin:Asia"}, "its role cannot have"),
        ({"GROUPS": 'a=viewer:"Asia'}, "not closed"),
        ({"GROUPS": ""}, "also needs CURATORIUM_OIDC_GROUPS"),
        ({"ISSUER": "http://login.example.org"}, "https://"),
        ({"ISSUER": "https://[oops"}, "https://"),
    ],
)
def test_a_mistake_is_named(changes, cause):
    with pytest.raises(ImproperlyConfigured, match=cause):
        sign_on_from(environment(**changes))


def test_what_compose_passes_for_unset_variables_changes_nothing():
    empty = dict.fromkeys([*environment(), "CURATORIUM_PASSWORDS"], "")
    assert (sign_on_from(empty), passwords_from(empty)) == (None, True)
    assert passwords_from(environment() | {"CURATORIUM_PASSWORDS": "False"}) is False
    with pytest.raises(ImproperlyConfigured, match="before turning"):
        passwords_from({"CURATORIUM_PASSWORDS": "off"})


def test_the_issuer_is_one_however_it_is_pasted_and_the_secret_does_not_show():
    pasted = "https://login.example.org/.well-known/openid-configuration"
    found = sign_on_from(environment(ISSUER=pasted, CLIENT_SECRET="hush hush"))
    assert found.issuer == sign_on_from(environment()).issuer and "hush" not in repr(found)


_RULES = st.tuples(st.sampled_from("abcd"), st.sampled_from(Role.values), st.sets(st.sampled_from("XYZ")))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(_RULES, min_size=1, max_size=5), st.sets(st.sampled_from("abcde")))
def test_several_groups_never_give_what_no_one_of_them_gives(rules, groups):
    rules = [
        (group, role, set() if role in ("admin", "community") else names) for group, role, names in rules
    ]
    typed = ";".join(f"{group}={role}" + f":{','.join(names)}" * bool(names) for group, role, names in rules)
    found = sign_on_from(environment(typed)).grant_for(groups)
    theirs = [(role, names) for group, role, names in rules if group in groups]
    assert bool(found) == bool(theirs)
    for name in (found.collections or "XYZ") if found else ():
        assert any(GRANTS[role] >= GRANTS[found.role] and name in (names or "XYZ") for role, names in theirs)
