"""Users, their tokens and their settings. The gateway writes these."""

from pydantic import AwareDatetime, Field

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.settings import Settings


class UserAdded(Event):
    """Someone can now use this stack."""

    retention = Retention.FOREVER

    operator: bool = False
    """May read the whole log, add users, and add sources on the server's own network."""


class UserDisabled(Event):
    """None of their tokens works, and nothing is read, asked or sent for them."""

    retention = Retention.FOREVER


class UserEnabled(Event):
    """An operator undid that."""

    retention = Retention.FOREVER


class UserErased(Event):
    """The tombstone: all that is kept of them. Every other event of theirs is deleted.

    Nothing is logged or handled under the name again, unless a `user_added` follows.
    """

    retention = Retention.FOREVER

    account_id: str = ""
    """The id of their `user_added`, by which a restore tells them from a namesake."""


class RoleChanged(Event):
    """They became an operator, or stopped being one."""

    retention = Retention.FOREVER

    operator: bool = False


class IdentityLinked(Event):
    """Whoever this OpenID provider knows by this subject signs in as this user. A user has one."""

    retention = Retention.FOREVER

    issuer: str
    subject: str


class IdentityUnlinked(Event):
    """An operator undid that."""

    retention = Retention.FOREVER


class TokenIssued(Event):
    """A bearer token now acts as this user."""

    retention = Retention.FOREVER

    token_hash: str
    """SHA-256, in hexadecimal. The token itself is shown once and kept nowhere."""
    scope: str = "all"
    """What it may do: `all`, or the part of a `source`, `device`, `plugin` or `sign_in` link.

    A scope that is not known allows nothing.
    """
    holder: str = ""
    """Whose it is within its scope, such as a source's id or a device's name."""
    expires_at: AwareDatetime | None = None
    details: dict[str, str] = Field(default_factory=dict)
    """What else its scope needs to know, such as a device's channel."""


class TokenRevoked(Event):
    """A token no longer works."""

    retention = Retention.FOREVER

    token_hash: str


class SettingsChanged(Event):
    """The whole of a user's settings, so that no reader needs the operator's configuration."""

    retention = Retention.FOREVER

    settings: Settings
    overrides: dict[str, str] = Field(default_factory=dict)
    """What the user chose. The rest follows the operator's defaults."""
