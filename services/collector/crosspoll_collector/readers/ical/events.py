"""What a VEVENT says, apart from when it is."""

import re
from typing import Any

from crosspoll_collector.readers.ical.blocks import Block
from crosspoll_collector.readers.ical.budget import Budget
from crosspoll_collector.readers.ical.entries import Entry
from crosspoll_collector.readers.ical.links import join_link
from crosspoll_collector.readers.ical.people import party_of
from crosspoll_collector.readers.text import one_line
from crosspoll_events.agenda import EventKind

_MAX_PEOPLE = 20

# Outlook's published feeds say these things in the title only, in the mailbox's language.
_CANCELLED = re.compile(
    r"(cancell?ed( event)?|abgesagt|annulé|cancelad[oa]|annullat[oa]|geannuleerd) ?: ", re.I
)
_DECLINED = re.compile(r"(declined|abgelehnt|refusé|rechazad[oa]|rifiutat[oa]|geweigerd) ?: ", re.I)

# A block's title may go on after a separator. "Focus group" and "OOO handover" are meetings.
_THEN = r"( ?[:(|,]| [-\u2013\u2014] |$)"
_AWAY = re.compile(rf"(out[ -]of[ -](the )?office|ooo|away|abwesend|außer haus){_THEN}")
_FOCUS = re.compile(
    r"(focus(ed)?( time| block| work)?|deep work|heads[ -]down|no meetings?|do not disturb"
    rf"|fokuszeit|temps de concentration)( time| block)?{_THEN}"
)
_BUSY = re.compile(
    r"(busy|blocked|block|blocker|hold|private|private (appointment|event)|tentative|unavailable"
    r"|not available|(personal|work) commitment|do not (book|schedule)"
    r"|beschäftigt|gebucht|privater termin|occupé|ocupado|bezet)( ?\(.*)?"
)


def describe(entry: Entry, master: Entry, budget: Budget) -> dict[str, Any]:
    """The fields of a CalendarEvent that all occurrences of an entry share."""
    block = entry.block
    # An override should repeat all that it leaves unchanged, but not every producer does.
    titled = block if "SUMMARY" in block else master.block
    attended = block if "ATTENDEE" in block or "SUMMARY" in block else master.block
    guests = attended.weight("ATTENDEE", "ORGANIZER")
    budget.spend(50 + 2 * guests + block.weight(*block.lines) + titled.weight("SUMMARY"))
    title = one_line(titled.text("SUMMARY"))
    cancelled_in_title, declined_in_title = _CANCELLED.match(title), _DECLINED.match(title)
    prefix = cancelled_in_title or declined_in_title
    summary = title[prefix.end() :] if prefix else title
    status = block.keyword("STATUS") or master.block.keyword("STATUS")
    shown_as = block.keyword("X-MICROSOFT-CDO-BUSYSTATUS")
    party = party_of(attended, entry.calendar.me)

    response = party.response
    if declined_in_title:
        response = "declined"
    elif shown_as == "TENTATIVE" and (response == "unknown" or "ATTENDEE" not in attended):
        response = "tentative"

    return {
        "summary": summary,
        "all_day": entry.all_day,
        "kind": _kind(block, summary, shown_as, alone=party.alone),
        "cancelled": (
            status in {"CANCELLED", "CANCELED"}
            or entry.calendar.cancels
            or bool(cancelled_in_title)
        ),
        "response": response,
        "location": one_line(block.text("LOCATION")),
        "url": join_link(block),
        "people": party.others[:_MAX_PEOPLE],
        "people_count": len(party.others),
        "others_declined": bool(party.others) and all(p.declined for p in party.others),
        "revision": entry.sequence,
    }


def _kind(block: Block, summary: str, shown_as: str, *, alone: bool) -> EventKind:
    title = re.sub(r"^\W+|[^\w)]+$", "", summary.lower())  # Schedulers decorate titles with emoji.
    if shown_as in {"FREE", "WORKINGELSEWHERE"} or block.keyword("TRANSP") == "TRANSPARENT":
        return "free"
    if shown_as == "OOF" or _AWAY.match(title):
        return "away"
    if alone and (_FOCUS.match(title) or _marked_as_focus(block)):
        return "focus"
    if alone and _BUSY.fullmatch(title):
        return "busy"
    return "meeting"


def _marked_as_focus(block: Block) -> bool:
    marks = (block.keyword(n) for n in block.lines if n.startswith("X-") and n.endswith("TYPE"))
    return any(re.fullmatch("FOCUS[ _-]?(TIME)?", mark) for mark in marks)
