"""What a VEVENT says, apart from when it is."""

import re
from typing import Any

from crosspoll_collector.readers.ical.blocks import Block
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

_AWAY = re.compile(r"(out of (the )?office|ooo)\b|(away|abwesend|absent\(e\)|außer haus)$")
_FOCUS = re.compile(
    r"(focus(ed)? (time|block|work)|deep work|heads[ -]down|fokuszeit|temps de concentration)\b"
    r"|(focus|no meetings?( block)?|do not disturb)( ?[:(]| [-\u2013] |$)"
)
_BUSY = re.compile(
    r"(busy|blocked|block|blocker|hold|private|private (appointment|event)|tentative|unavailable"
    r"|not available|(personal|work) commitment|do not (book|schedule)"
    r"|beschäftigt|gebucht|privater termin|occupé|ocupado|bezet)( ?\(.*)?"
)


def describe(entry: Entry, master: Entry) -> dict[str, Any]:
    """The fields of a CalendarEvent that all occurrences of an entry share."""
    block = entry.block
    # An override should repeat all that it leaves unchanged, but not every producer does.
    titled = block if "SUMMARY" in block else master.block
    attended = block if "ATTENDEE" in block or "SUMMARY" in block else master.block
    summary = one_line(titled.text("SUMMARY"))
    status = block.keyword("STATUS") or master.block.keyword("STATUS")
    shown_as = block.keyword("X-MICROSOFT-CDO-BUSYSTATUS")
    party = party_of(attended, entry.calendar.me)

    response = party.response
    if _DECLINED.match(summary):
        response = "declined"
    elif shown_as == "TENTATIVE" and (response == "unknown" or "ATTENDEE" not in attended):
        response = "tentative"

    return {
        "summary": summary,
        "all_day": entry.all_day,
        "kind": _kind(block, summary, shown_as, alone=not party.others),
        "cancelled": (
            status in {"CANCELLED", "CANCELED"}
            or entry.calendar.cancels
            or bool(_CANCELLED.match(summary))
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
    if shown_as == "OOF" or (alone and _AWAY.match(title)):
        return "away"
    if alone and (_FOCUS.match(title) or _marked_as_focus(block)):
        return "focus"
    if alone and _BUSY.fullmatch(title):
        return "busy"
    return "meeting"


def _marked_as_focus(block: Block) -> bool:
    marks = (block.keyword(n) for n in block.lines if n.startswith("X-") and n.endswith("TYPE"))
    return any(re.fullmatch("FOCUS[ _-]?(TIME)?", mark) for mark in marks)
