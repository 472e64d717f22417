"""What the operator has configured, checked as the gateway starts."""

from dataclasses import dataclass, field
from datetime import timedelta
from urllib.parse import urlsplit

from crosspoll_common.addresses import base_address
from crosspoll_common.config import PREFIX, Config
from crosspoll_common.errors import Problem
from crosspoll_gateway.oidc.admission import Group

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Terms:
    name: str
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: str
    users: Group
    operators: Group
    session_lasts: timedelta


def terms_in(config: Config) -> Terms | None:
    """None if there is no provider."""
    if not config.oidc_issuer:
        return None
    if not config.oidc_client_id:
        raise _mistake("client_id", "give the id under which the provider knows crosspoll")
    users, operators = (
        _group("users", config.oidc_users),
        _group("operators", config.oidc_operators),
    )
    if not (users or operators):
        raise _mistake("users", "say who may sign in, as in groups=staff, or * for everyone")
    host = _host_of(config.oidc_issuer)
    return Terms(
        name=config.oidc_name or host,
        issuer=config.oidc_issuer.strip(),
        client_id=config.oidc_client_id,
        client_secret=config.oidc_client_secret.get_secret_value(),
        scopes=" ".join(dict.fromkeys(["openid", *config.oidc_scopes.replace(",", " ").split()])),
        users=users,
        operators=operators,
        session_lasts=timedelta(hours=config.oidc_session_hours),
    )


def _host_of(issuer: str) -> str:
    try:
        url = urlsplit(base_address(issuer, "https://id.example.com"))
    except ValueError as error:
        raise _mistake("issuer", str(error)) from None
    if url.scheme != "https" and url.hostname not in _THIS_MACHINE:
        raise _mistake("issuer", "use https, or anyone on the way could sign in as anybody")
    return str(url.hostname)


def _group(option: str, text: str) -> Group:
    try:
        return Group.parse(text)
    except ValueError as error:
        raise _mistake(option, str(error)) from None


def _mistake(option: str, advice: str) -> Problem:
    return Problem(f"server.oidc_{option} ({PREFIX}OIDC_{option.upper()}): {advice}.")
