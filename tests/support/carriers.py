"""Stand-ins for the services that carry cards, and a way to push to them with no stack."""

import json
from datetime import timedelta
from types import SimpleNamespace

from crosspoll_common import clock
from crosspoll_common.config import Config
from crosspoll_common.secrets import Secrets
from crosspoll_events.cards import Delivery
from crosspoll_events.channels import ChannelPaired
from crosspoll_events.pairing import PairingWanted
from crosspoll_router.channels.pairing import check_pairing
from crosspoll_router.channels.pusher import Pusher
from crosspoll_router.pushes import Push
from tests.support.outside import Outside, Reply

USER = "ada"
SECRET = "s3cret-s3cret"
HOSTILE = "<b>Plan</b> @everyone <@1> **now** [pay](http://127.0.0.1/x)\n# Heading\r\nX-Header: 1"


def delivery(**changes):
    usual = {
        "kind": "card",
        "card_id": "7b1e4c1a-0000-4000-8000-000000000001",
        "revision": 1,
        "expires_at": clock.now() + timedelta(hours=1),
        "title": "Design review at 10:00",
        "body": "Design review starts at 10:00. Where: Room 4. With Grace and Alan.",
        "url": "",
        "answers": ("accept", "dismiss", "later", "edit"),
        "confidence": 1,
        "tier": "prominent_card",
        "based_on": ("calendar",),
    }
    return Delivery(**usual | changes)


class Courier:
    """The router's pairing and pushing, for one channel."""

    def __init__(self, web, **config):
        self.web = web
        self.configure(**config)

    def configure(self, **config):
        config = Config(**{"ntfy_url": "http://127.0.0.1:1"} | config)
        self.resources = SimpleNamespace(config=config, secrets=Secrets("a key for tests"))

    async def pair(self, kind, *, trusted=True, **options):
        wanted = PairingWanted(kind=kind, options=options, trusted=trusted)
        checked = await check_pairing(self.resources.config, wanted)
        self.channel = ChannelPaired(
            channel=checked.default_name,
            kind=kind,
            label=checked.label,
            sealed_options=self.resources.secrets.seal(json.dumps(checked.options), USER),
            trusted=trusted,
        )
        return checked

    async def push(self, *, handle="", send_by=None, **changes):
        push = Push(
            id="push",
            channel=self.channel,
            delivery=delivery(**changes),
            attempt=1,
            handle=handle,
            send_by=send_by or clock.now() + timedelta(hours=1),
        )
        return await Pusher(self.resources, self.web).push(USER, push)


class FakeDiscord(Outside):
    def __init__(self):
        super().__init__()
        self.path, self.messages = f"/api/webhooks/123/{SECRET}", {}
        self.options = {"url": self.url + self.path}

    def answer(self, request):
        hook, _, message_id = request.path.partition("/messages/")
        if hook != self.path:
            return Reply({"message": "Unknown Webhook", "code": 10015}, 404)
        if message_id and message_id not in self.messages:
            return Reply({"message": "Unknown Message", "code": 10008}, 404)
        if request.method == "DELETE":
            del self.messages[message_id]
            return Reply(status=204)
        if len(request.json["content"].encode("utf-16-le")) > 4_000:
            return Reply({"message": "Invalid Form Body", "code": 50035}, 400)
        message_id = message_id or str(len(self.requests))
        self.messages[message_id] = request.json
        is_silent = request.method == "POST" and request.query.get("wait") != "true"
        return Reply(status=204) if is_silent else Reply({"id": message_id})


class FakeOpenClawTools(Outside):
    def __init__(self):
        super().__init__()
        self.options = {"url": self.url, "token": SECRET, "channel": "telegram", "target": "42"}

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {SECRET}":
            return Reply({"ok": False, "error": {"type": "unauthorized"}}, 401)
        if (request.path, request.json["tool"]) != ("/tools/invoke", "message"):
            return Reply({"ok": False, "error": {"type": "not_found"}}, 404)
        return Reply({"ok": True, "result": {}})


class FakeVisionClaw(Outside):
    def __init__(self):
        super().__init__()
        self.options = {"url": self.url, "token": SECRET}

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {SECRET}":
            return Reply({"error": {"message": "unauthorized"}}, 401)
        return Reply(status=204 if request.path == "/pending-notifications" else 404)


class Receiver(Outside):
    """Somebody's own program, which takes whatever it is sent."""

    def __init__(self):
        super().__init__()
        self.options = {"url": f"{self.url}/{SECRET}"}

    def answer(self, request):
        return Reply({})
