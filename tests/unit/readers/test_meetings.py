import pytest

from crosspoll_events.agenda import Person
from tests.unit.readers.samples import ME, meeting

HOST = 'ORGANIZER;CN="Lind, Bo":mailto:bo@example.com'
ZOOM = "https://example.zoom.us/j/123?pwd=a&from=b"


def guest(address: str, answer: str = "ACCEPTED") -> str:
    return f"ATTENDEE;PARTSTAT={answer}:mailto:{address}"


@pytest.mark.parametrize(
    ("lines", "response"),
    [
        ([], "own"),
        ([f"ORGANIZER:mailto:{ME}", guest("bo@example.com", "DECLINED")], "own"),
        ([f"ORGANIZER:mailto:{ME}", guest(ME, "DECLINED")], "declined"),
        (["ORGANIZER:mailto:abc@group.calendar.google.com"], "own"),
        ([HOST, guest(ME)], "accepted"),
        ([HOST, guest(ME, "tentative")], "tentative"),
        ([HOST, guest(ME, "NEEDS-ACTION")], "unanswered"),
        ([HOST, "ATTENDEE;PARTSTAT=DECLINED:MAILTO:Ana@Example.COM"], "declined"),
        ([HOST, f"ATTENDEE;EMAIL={ME};PARTSTAT=DECLINED:/1234/principal/"], "declined"),
        ([HOST, f'ATTENDEE;CN=Ana "A;PARTSTAT=DECLINED:mailto:{ME}'], "declined"),
        ([HOST, guest("cy@example.com", "DECLINED")], "unknown"),
        (["X-MICROSOFT-CDO-BUSYSTATUS:TENTATIVE"], "tentative"),
        (["SUMMARY:Declined: Budget"], "declined"),
    ],
)
def test_the_response_is_the_persons_own(lines: list[str], response: str) -> None:
    assert meeting(*lines).response == response


def test_a_calendar_named_after_an_address_belongs_to_it() -> None:
    found = meeting(HOST, guest(ME, "DECLINED"), header=f"X-WR-CALNAME:{ME}", me=())
    assert found.response == "declined"


@pytest.mark.parametrize("line", ["STATUS:CANCELLED", "SUMMARY:Canceled: Budget"])
def test_a_cancellation_is_recognised(line: str) -> None:
    found = meeting(line, "SUMMARY:Budget")
    assert (found.cancelled, found.summary) == (True, "Budget")


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        (["TRANSP:TRANSPARENT"], "free"),
        (["X-MICROSOFT-CDO-BUSYSTATUS:WORKINGELSEWHERE"], "free"),
        (["X-MICROSOFT-CDO-BUSYSTATUS:OOF"], "away"),
        (["SUMMARY:Out of office: dentist"], "away"),
        (["SUMMARY:OOO handover"], "meeting"),
        (["SUMMARY:❇️ Focus Time (via Clockwise)"], "focus"),
        (["SUMMARY:Focus time", HOST, guest("bo@example.com")], "focus"),
        (["SUMMARY:Thesis", "X-GOOGLE-EVENT-TYPE:focusTime"], "focus"),
        (["SUMMARY:Focus time", HOST, guest(ME)], "meeting"),
        (["SUMMARY:Focus group"], "meeting"),
        (["SUMMARY:Busy"], "busy"),
        (["SUMMARY:Private Appointment"], "busy"),
        (["SUMMARY:Busy", guest("bo@example.com")], "meeting"),
        (["SUMMARY:Blocked tickets"], "meeting"),
    ],
)
def test_blocks_are_told_from_meetings(lines: list[str], kind: str) -> None:
    assert meeting(*lines).kind == kind


@pytest.mark.parametrize(
    ("lines", "url"),
    [
        (["CONFERENCE:tel:+1555", "CONFERENCE:https://example.com/c"], "https://example.com/c"),
        ([f"LOCATION:Room 4\\; {ZOOM}", "URL:https://example.com/"], ZOOM),
        ([f"DESCRIPTION:https://zoom.us/download\\nJoin ({ZOOM}).\\nThanks"], ZOOM),
        ([f'DESCRIPTION:<a href="{ZOOM.replace("&", "&amp;")}">Join</a>'], ZOOM),
        (
            ["DESCRIPTION:https://eur.safelinks.protection.outlook.com/?url=https%3A//zoom.us/j/1"],
            "https://zoom.us/j/1",
        ),
        (["DESCRIPTION:https://zoom.us.example.com/j/1 https://example.com/zoom.us/j/1"], ""),
        (["URL:HTTPS://example.com/agenda"], "https://example.com/agenda"),
        (["URL:javascript:alert(1)"], ""),
        (["URL:https://example.com/" + "a" * 2_000], ""),
    ],
)
def test_the_link_is_the_one_to_join_by(lines: list[str], url: str) -> None:
    assert meeting(*lines).url == url


def test_people_are_the_organiser_then_the_guests_without_me_or_rooms() -> None:
    room = "ATTENDEE;CUTYPE=ROOM:mailto:room@example.com"
    found = meeting(guest("al@example.com"), guest(ME), room, guest("bo@example.com"), HOST)
    assert found.people == (
        Person(name="Lind, Bo", email="bo@example.com"),
        Person(email="al@example.com"),
    )


def test_a_crowd_is_cut_short_but_counted_whole() -> None:
    declined = [guest(f"a{n}@example.com", "DECLINED") for n in range(30)]
    found = meeting(*declined, guest("z@example.com"))
    assert (len(found.people), found.people_count, found.others_declined) == (20, 31, False)
    assert meeting(*declined).others_declined


def test_text_is_one_short_harmless_line() -> None:
    found = meeting("SUMMARY:Pay\\nthe \x00\u202ebill\x1b", "LOCATION:" + "x" * 500)
    assert (found.summary, len(found.location)) == ("Pay the bill", 200)
