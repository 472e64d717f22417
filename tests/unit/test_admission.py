import re
from datetime import timedelta
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_events.subjects import NAME_PATTERN
from crosspoll_gateway.oidc.admission import Group, names_for, vouched_for
from crosspoll_gateway.oidc.terms import terms_in

SET_UP = {"oidc_issuer": "https://id.example/", "oidc_client_id": "a", "oidc_users": "*"}


@pytest.mark.parametrize(
    ("rule", "claims", "admitted"),
    [
        ("", {"sub": "1"}, False),
        ("*", {"sub": "1"}, True),
        ("sub=1, sub=2", {"sub": "2"}, True),
        ("groups=staff", {"groups": ["a", "staff"]}, True),
        ("groups=staff", {"groups": ["ex-staff", "Staff", 7, None]}, False),
        ("groups=*", {}, False),
        ("groups=role=admin", {"groups": ["role=admin"]}, True),
        ('groups="staff", ou=a', {"ou": "a"}, True),
        ('sub=1, groups="cn=staff,ou=a"', {"groups": ["cn=staff,ou=a"]}, True),
        ('groups="cn=staff,ou=a"', {"groups": ["cn=staff"], "ou": "a"}, False),
        ("realm.roles=staff", {"realm": {"roles": ["staff"]}}, True),
        ("realm.roles=staff", {"realm": "staff"}, False),
        ("https://a.example/roles=staff", {"https://a.example/roles": "staff"}, True),
        ("email=*@a.example", {"email": "Ana@A.example", "email_verified": True}, True),
        ("email=*@a.example", {"email": "ana@a.example", "email_verified": "false"}, False),
        ("email=*@a.example", {"email": "ana@a.example"}, False),
        ("email=*@a.example", {"email": "ana@a.example.org", "email_verified": True}, False),
        ("email=*@a.example", {"email": "ana@a-example", "email_verified": True}, False),
    ],
)
def test_a_condition_is_met_by_a_whole_value_that_the_provider_vouches_for(rule, claims, admitted):
    assert (vouched_for(claims) in Group.parse(rule)) == admitted


@given(st.text() | st.just("system") | st.just("a" * 50) | st.none())
def test_whatever_a_person_is_called_gives_names_that_a_user_may_have(called):
    names = set(islice(names_for({"preferred_username": called}), 3))
    assert len(names - {"system"}) == 3
    assert all(re.fullmatch(NAME_PATTERN, name) for name in names)


def test_it_is_off_until_there_is_an_issuer():
    assert terms_in(Config()) is None
    terms = terms_in(Config(**SET_UP, oidc_scopes="email,groups"))
    assert (terms.name, terms.scopes) == ("id.example", "openid email groups")
    assert terms.session_lasts == timedelta(days=7)


@pytest.mark.parametrize(
    ("option", "value", "advice"),
    [
        ("oidc_issuer", "id.example", "write an address"),
        ("oidc_issuer", "http://id.example", "use https"),
        ("oidc_client_id", "", "give the id"),
        ("oidc_users", "", "say who may sign in"),
        ("oidc_operators", "ana@a.example", "write CLAIM=VALUE"),
        ("oidc_users", 'groups="staff', "write CLAIM=VALUE"),
        ("oidc_users", "groups=cn=staff,ou=a", "in double quotes"),
        ("oidc_users", "groups=*, OU=staff", "in double quotes"),
    ],
)
def test_a_mistake_names_its_option(option, value, advice):
    with pytest.raises(Problem, match=f"server.{option} .*{advice}"):
        terms_in(Config(**SET_UP | {option: value}))
