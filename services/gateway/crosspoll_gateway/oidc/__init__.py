"""Signing in through a team's OpenID provider."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from crosspoll_common.resources import Resources
from crosspoll_gateway.oidc.identities import Identities
from crosspoll_gateway.oidc.terms import Terms, terms_in

if TYPE_CHECKING:
    from crosspoll_gateway.oidc.provider import Provider

CALLBACK = "/v1/oidc/callback"


@dataclass(frozen=True)
class Oidc:
    terms: Terms
    provider: "Provider"
    identities: Identities


def configured(resources: Resources) -> Oidc | None:
    """It asks the provider nothing, so that tokens and links work while that is down."""
    if not (terms := terms_in(resources.config)):
        return None
    from crosspoll_gateway.oidc.provider import Provider  # Most stacks need never load Authlib.

    return Oidc(terms, Provider(terms), Identities(resources, terms))
