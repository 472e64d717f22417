"""A recording: a backup, what its people could read, and a sample of every event type."""

import base64
import gzip
import json
import socket
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from crosspoll_common.errors import Problem
from crosspoll_events import EVENT_TYPES, encode
from tests.compat.facts import facts_of
from tests.compat.life import Life
from tests.compat.world import PERSONAS, stand_ins
from tests.support.samples import sample_envelope
from tests.support.stack import Stack

RECORDINGS = Path(__file__).with_name("recordings")
AT_REST_AFTER_SECONDS = 5


@dataclass(frozen=True)
class Recording:
    folder: Path

    @property
    def backup(self):
        return self.folder / "backup.gz"

    def events(self):
        return [line for line in _lines(self.backup) if "sequence" in line]

    def samples(self):
        return _lines(self.folder / "samples.jsonl.gz")

    def facts(self):
        """For each user, their token and what each route answered."""
        [facts] = _lines(self.folder / "facts.json.gz")
        return facts


def recordings():
    """Oldest first."""
    return [Recording(folder) for folder in sorted(RECORDINGS.glob("[0-9]*"))]


def next_folder(name):
    last, _, _ = recordings()[-1].folder.name.partition("-")
    return RECORDINGS / f"{int(last) + 1:02}-{name}"


def record(folder):
    with TemporaryDirectory() as scratch, stand_ins() as outside:
        with Stack(Path(scratch, "data"), **outside.env) as stack:
            tokens = {persona.name: _live(persona, stack, outside) for persona in PERSONAS}
            facts = _save_at_rest(stack, tokens, backup := Path(scratch, "backup.gz"))
        _refuse_local_names(backup, facts, scratch)
        folder.mkdir(parents=True, exist_ok=True)
        Recording(folder).backup.write_bytes(backup.read_bytes())
    samples = [encode(sample_envelope(kind)) for _, kind in sorted(EVENT_TYPES.items())]
    (folder / "samples.jsonl.gz").write_bytes(gzip.compress(b"\n".join(samples), mtime=0))
    (folder / "facts.json.gz").write_bytes(gzip.compress(json.dumps(facts).encode(), mtime=0))
    return Recording(folder)


def _live(persona, stack, outside):
    with stack.client() as owner:
        token = owner.add_user(persona.name, operator=True).token
    with stack.client(token) as client:
        Life(persona, stack, client, outside).live()
    return token


def _save_at_rest(stack, tokens, backup):
    """The facts must be those of the backup, so nothing may be logged between the two."""
    while True:
        count = len(stack.events())
        time.sleep(AT_REST_AFTER_SECONDS)
        facts = {}
        for user, token in tokens.items():
            with stack.client(token) as client:
                facts[user] = {"token": token, "answers": facts_of(client)}
        stack.run("backup", backup)
        if len(stack.events()) == count:
            return facts


def _refuse_local_names(backup, facts, scratch):
    lines = _lines(backup)
    uploads = b"".join(base64.b64decode(line.get("content", "")) for line in lines)
    text = json.dumps([lines, facts]) + uploads.decode(errors="replace")
    for name in (scratch, f"{Path.home()}/", f"{Path.cwd()}/", f"{socket.gethostname()}:"):
        if name in text:
            raise Problem(
                f"The recording holds {name}, which is this machine's. Nothing was saved."
            )


def _lines(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
