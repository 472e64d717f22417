"""agenda and preview, which need no servers."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from crosspoll_cli.arguments import assignments, instant, naming
from crosspoll_cli.folder import Folder
from crosspoll_cli.histories import Dates, Whose, activities_of
from crosspoll_cli.machine import local_zone
from crosspoll_cli.output import AsJson, print_cards, print_json, print_table, say, when
from crosspoll_cli.previewing import preview_cards
from crosspoll_collector.fetch import read_file
from crosspoll_collector.history import is_activity_log, read_activity_log
from crosspoll_collector.readers import read_source
from crosspoll_common import clock
from crosspoll_common.config import load_config
from crosspoll_common.errors import Problem
from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.settings import Settings
from crosspoll_events.settings_text import BadSetting, checked, resolve

app = typer.Typer()

USUAL_WINDOW = timedelta(days=7)
LONGEST_PREVIEW = timedelta(days=400)

From = Annotated[
    str | None, typer.Option("--from", help="A local date or date-time. Default: today.")
]
To = Annotated[
    str | None, typer.Option("--to", help="Where it ends, not included. Default: a week on.")
]
Zone = Annotated[
    str | None, typer.Option("--tz", help="Such as Europe/Berlin. Default: this machine's.")
]
Me = Annotated[list[str] | None, typer.Option("--me", help="Your email address. May be repeated.")]


@app.command()
def agenda(
    file: Path,
    start: From = None,
    end: To = None,
    zone: Zone = None,
    me: Me = None,
    as_json: AsJson = False,
) -> None:
    """Show how a calendar is read: each occurrence, less cancelled and declined ones."""
    settings = _settings({}, zone, me)
    first, last = _window(start, end, settings)
    content = read_file(file)
    with naming(file):
        reading = read_source(
            content,
            start=first,
            end=last,
            zone=settings.zone,
            me=settings.email,
            filename=file.name,
        )
        if reading.kind != "calendar":
            raise Problem("This is a task list, not a calendar. `crosspoll preview` takes both.")
    for warning in reading.warnings:
        typer.echo(f"crosspoll: {file}: {warning}", err=True)
    events = [event for event in reading.events if event.is_on]
    if as_json:
        print_json([_occurrence(event, settings) for event in events])
    elif events:
        print_table(["when", "until", "what"], (_row(event, settings) for event in events))
    else:
        say(f"Nothing from {when(first, settings.zone)} to {when(last, settings.zone)}.")


@app.command()
def preview(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    start: From = None,
    end: To = None,
    zone: Zone = None,
    me: Me = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="A setting. May be repeated."),
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A YAML file of settings.")] = None,
    user: Whose = None,
    dates: Dates = None,
    as_json: AsJson = False,
) -> None:
    """Show the cards that calendars, task lists and activity logs would give.

    The real rules run on a virtual clock. No model is asked.
    """
    settings = _settings(
        load_config(Folder.current().config_file(config)).defaults | assignments(changes or ()),
        zone,
        me,
    )
    first, last = _window(start, end, settings)
    if last - first > LONGEST_PREVIEW:
        raise Problem(f"A preview covers at most {LONGEST_PREVIEW.days} days. Bring --to closer.")
    sources, activities = {}, []
    for file in files:
        if is_activity_log(content := read_file(file)):
            with naming(file):
                log = read_activity_log(content, zone=settings.zone, date_order=dates)
                activities += activities_of(log, user)
        else:
            sources[str(file)] = content
    result = preview_cards(sources, settings, first, last, activities)
    for warning in result.warnings:
        typer.echo(f"crosspoll: {warning}", err=True)
    if as_json:
        return print_json({"delivered": result.delivered, "heldBack": result.held_back})
    if cards := sorted(
        result.delivered + result.held_back, key=lambda c: c.delivered_at or c.timestamp
    ):
        print_cards(cards, settings.zone, ids=False)
    say(f"{len(result.delivered)} delivered, {len(result.held_back)} held back.")


def _settings(values: dict[str, str], zone: str | None, me: list[str] | None) -> Settings:
    given = ({"timezone": zone} if zone else {}) | ({"email": ",".join(me)} if me else {})
    try:
        return resolve({"timezone": local_zone()}, checked(values | given))
    except BadSetting as error:
        raise Problem(str(error)) from None


def _window(start: str | None, end: str | None, settings: Settings) -> tuple[datetime, datetime]:
    today = settings.at(settings.day_of(clock.now()))
    first = instant(start, "--from", settings.zone) if start else today
    a_week_on = (first.astimezone(settings.zone) + USUAL_WINDOW).astimezone(UTC)  # By the clock.
    last = instant(end, "--to", settings.zone) if end else a_week_on
    if last <= first:
        raise Problem("--to must be after --from. A date means the midnight that starts it.")
    return first, last


def _occurrence(event: CalendarEvent, settings: Settings) -> dict[str, object]:
    start, end = (
        settings.day_of(edge) if event.all_day else edge for edge in (event.start, event.end)
    )
    return {"start": start, "end": end, "allDay": event.all_day, "summary": event.summary}


def _row(event: CalendarEvent, settings: Settings) -> tuple[str, str, str]:
    start, end = event.start.astimezone(settings.zone), event.end.astimezone(settings.zone)
    what = event.summary if event.all_day or event.is_meeting else f"{event.summary} ({event.kind})"
    if event.all_day:
        last = end.date() - timedelta(days=1)
        return f"{start:%a %d %b}", "all day" if last <= start.date() else f"{last:%a %d %b}", what
    return (
        when(start, settings.zone),
        f"{end:%H:%M}" if end.date() == start.date() else when(end, settings.zone),
        what,
    )
