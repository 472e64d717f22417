"""Users and their tokens."""

from crosspoll_client.models import Credentials
from crosspoll_client.transport import Transport, segment


class PeopleApi(Transport):
    def add_user(self, name: str, *, operator: bool = False) -> Credentials:
        user = {"name": name, "operator": operator}
        return Credentials.model_validate(self.call("POST", "/users", json=user))

    def issue_token(self, user: str) -> Credentials:
        return Credentials.model_validate(self.call("POST", f"/users/{segment(user)}/tokens"))
