"""What a person gives to add a Google calendar."""

from pydantic import Field, SecretStr

from crosspoll_collector.connectors import Options, api


class GoogleOptions(Options):
    client_id: str = Field(min_length=1)
    """The ID of your OAuth client, of the type "Desktop app"."""
    client_secret: api.Token
    """That client's secret."""
    calendar: str = "primary"
    """The IDs of the calendars to read, with commas between them."""
    refresh_token: SecretStr = SecretStr("")
    """Leave it out to sign in with a browser."""
    name: str = ""
    """What to call this source. A second account needs one."""

    @property
    def calendars(self) -> list[str]:
        return api.listed(self.calendar) or ["primary"]

    @property
    def client(self) -> dict[str, str]:
        """How the client names itself to the token endpoint."""
        return {"client_id": self.client_id, "client_secret": self.client_secret.get_secret_value()}
