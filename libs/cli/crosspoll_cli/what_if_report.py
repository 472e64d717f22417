"""`replay --what-if`: reads the log through the API, and prints what would change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import typer

from crosspoll_cli.arguments import assignments
from crosspoll_cli.connection import gateway
from crosspoll_cli.output import SHORT_ID, print_json, print_table, progress_bar, say, when
from crosspoll_cli.what_if import NEEDED, Comparison, Difference, compare
from crosspoll_client import Client
from crosspoll_common import clock
from crosspoll_common.config import read_config_file
from crosspoll_common.errors import Problem
from crosspoll_common.exports import as_line
from crosspoll_events.accounts import UserAdded
from crosspoll_events.envelope import Envelope, UnreadableEvent, decode
from crosspoll_events.settings_text import BadSetting, checked

ROWS_SHOWN = 30


def report(configs: Sequence[str], user: str | None, *, as_json: bool) -> None:
    changes, total = _changes(configs), Comparison()
    with gateway() as client, progress_bar() as bar:
        added = client.stream("GET", "/events", params={"type": UserAdded.name, "user": user})
        if not (users := list(dict.fromkeys(event["user"] for event in added))):
            raise Problem(f"There is no user {user}. Check the name.")
        for name in bar.track(users, description="Rerunning"):
            total += compare(list(_events_of(client, name)), changes, clock.now())
    if as_json:
        return print_json(total)
    say(f"Predictions on record: {total.predictions}. Delivered: {total.delivered}.")
    _print("Gained", "was held by", total.gained)
    _print("Lost", "would be held by", total.lost)
    if answers := Counter(_answer(lost) for lost in total.lost):
        say(
            "Of those lost: "
            + ", ".join(f"{n} {answer}" for answer, n in answers.most_common())
            + "."
        )


def _changes(configs: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for config in configs:
        is_pair = "=" in config and not Path(config).exists()
        values |= assignments([config]) if is_pair else read_config_file(Path(config))
    try:
        changes = checked(
            {k: v for k, v in values.items() if not k.startswith(("server.", "ceilings."))}
        )
    except BadSetting as error:
        raise Problem(str(error)) from None
    if idle := [key for key in changes if key.startswith("reminders.")]:
        note = f"{idle[0]} changes what is predicted, which is not rerun. `preview` shows that."
        typer.echo(f"crosspoll: {note}", err=True)
    return changes


def _events_of(client: Client, user: str) -> Iterator[Envelope]:
    seen = set()
    wanted = {"user": user, "type": [kind.name for kind in NEEDED]}
    for line in client.stream("GET", "/events", params=wanted):
        with suppress(UnreadableEvent):  # The services parked it, or skipped it.
            event = decode(line["type"], as_line(line))
            if event.id not in seen:
                seen.add(event.id)
                yield event


def _print(heading: str, held: str, differences: Sequence[Difference]) -> None:
    say(f"\n{heading}: {len(differences)}")
    if differences:
        rows = (
            (
                each.id[:SHORT_ID],
                each.user,
                when(each.timestamp, None),
                each.reason,
                _answer(each),
                each.prediction,
            )
            for each in differences[-ROWS_SHOWN:]
        )
        print_table(["id", "user", "when", held, "answer", "card"], rows)
    if len(differences) > ROWS_SHOWN:
        say(f"Those are the last {ROWS_SHOWN}. --json gives all.")


def _answer(difference: Difference) -> str:
    outcome = difference.outcome if difference.outcome not in (None, "expired") else "unanswered"
    return (
        f"{outcome} ({difference.rejection_reason})"
        if difference.rejection_reason
        else str(outcome)
    )
