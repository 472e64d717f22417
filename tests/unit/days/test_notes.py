"""A note after one meeting, quoted before the next, and what "Yes, prepare" asks for."""

import pytest

from crosspoll_dpo_exporter.examples import judges_words
from crosspoll_events.cases import BriefRequested
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.knowledge import DocumentRemoved, NoteKept
from crosspoll_events.sources import SourceSharingChanged
from crosspoll_predictor.notebook import MOST_NOTES, Notebook
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import ME, Life, entry, invited, said

NOTE = "Ana owes me the forecast."
WITH_ANA = invited("ACCEPTED")
WITH_BEN = (f"ORGANIZER:mailto:{ME}", "ATTENDEE;CN=Ben Roth:mailto:ben@example.com")
DAILY = meeting("1:1", at("10:00"), *WITH_ANA, "RRULE:FREQ=DAILY")


def living(*entries, **settings):
    settings = {"rules.morning_brief": "off", "rules.early_start": "off"} | settings
    return Life({"work.ics": calendar(*entries)}, start="2026-06-01 09:00", settings=settings)


def noted(life, answer="edit"):
    return life.answer(life.until("10:31").cards("meeting_note")[0], answer, NOTE)


def logged(life, kind):
    return [event.data for event in life.simulation.events(kind)]


def reminder(life):
    return life.cards("meeting_soon")[-1]


def keep_local(life, source):
    life.simulation.tell(SourceSharingChanged(source_id=source, local_only=True))
    return life


@pytest.mark.parametrize("answer", ["edit", "accept"])
def test_a_note_is_kept_once_and_quoted_before_the_next_of_its_series(answer):
    life = noted(noted(living(DAILY), answer), answer).until("2026-06-02 09:46")

    [note] = logged(life, NoteKept)
    assert (note.title, note.text, note.written_at) == ("1:1 with Ana", NOTE, at("10:31"))
    assert note.about[1:] == ("person:ana@example.com",)
    assert life.told()[1:] == [("Mon 10:30", "A note on 1:1?"), ("Tue 09:45", "1:1 at 10:00")]
    assert reminder(life).prediction.splitlines() == [
        "1:1 starts at 10:00. With Ana.",
        f"After 1:1 with Ana (Mon 1 Jun), you noted: “{NOTE}”",
    ]


def test_it_is_quoted_before_another_meeting_with_that_person_but_not_in_a_crowd():
    crowd = [f"ATTENDEE:mailto:guest{n}@example.com" for n in range(9)]
    life = living(
        DAILY,
        meeting("Lunch", at("12:00"), *WITH_ANA),
        meeting("Hiring", at("14:00"), *WITH_BEN),
        meeting("All hands", at("16:00"), *WITH_ANA, *crowd),
    )
    quoting = [card.title for card in noted(life).until("17:00").cards() if NOTE in card.prediction]

    assert quoting == ["Lunch at 12:00"]


@pytest.mark.parametrize(
    "event",
    [
        meeting("Alone", at("10:00")),
        meeting("Declined", at("10:00"), *invited("DECLINED")),
        meeting("Unanswered", at("10:00"), *invited("NEEDS-ACTION")),
        meeting("Deserted", at("10:00"), *invited("ACCEPTED", "DECLINED")),
        meeting("Cancelled", at("10:00"), *WITH_ANA, "STATUS:CANCELLED"),
        entry("Offsite", "DTSTART;VALUE=DATE:20260601", *WITH_ANA),
    ],
    ids=lambda event: event[1],
)
def test_no_note_is_offered_on_what_did_not_take_place_with_others(event):
    life = living(event).until("2026-06-02 09:00")

    assert (life.cards("meeting_note"), life.held_back()) == ([], [])


def test_meetings_back_to_back_bring_one_offer_and_every_reminder_is_on_time():
    life = living(
        meeting("Planning", at("10:00"), *WITH_ANA, WITH_BEN[1]),
        meeting("Hiring", at("10:30"), *WITH_BEN),
        meeting("Review", at("11:10"), *WITH_ANA, WITH_BEN[1]),
    )

    assert life.until("14:00").told() == [
        ("Mon 09:45", "Planning at 10:00"),
        ("Mon 10:15", "Hiring at 10:30"),
        ("Mon 10:55", "Review at 11:10"),
        ("Mon 11:40", "A note on Hiring?"),
    ]


def test_never_again_ends_the_offers_of_one_series_and_not_its_reminders():
    life = living(DAILY, meeting("Hiring", at("14:00"), *WITH_BEN)).until("10:31")
    life.dismiss(life.cards()[-1], "never_again").until("2026-06-02 12:00")

    assert [title for _, title in life.told()[2:]] == [
        "Hiring at 14:00",
        "A note on Hiring?",
        "1:1 at 10:00",
    ]


def test_a_yes_with_no_text_keeps_nothing_and_says_so():
    life = living(DAILY).until("10:31")
    offer = life.deliveries()[-1]
    life.answer(life.cards()[-1])

    assert (offer.takes_note, offer.answers) == (True, ("dismiss", "later", "edit"))
    assert logged(life, NoteKept) == []
    assert life.cards()[-1].result.report == "No note was kept, since none was written."


def test_a_note_is_in_nothing_that_is_learned_from():
    life = noted(living(DAILY)).until("2026-06-02 09:46")
    life.answer(reminder(life), "edit", f"At ten. {NOTE}")

    feedback = logged(life, FeedbackRecorded)
    assert [(each.outcome, each.evidence) for each in feedback if each.prediction.takes_note] == [
        ("accepted", "wanted")
    ]
    assert not any(NOTE in each.model_dump_json() for each in feedback if judges_words(each))


def test_a_removed_note_leaves_the_state_and_the_card_that_quotes_it():
    life = noted(living(DAILY)).until("2026-06-02 09:46")
    [note] = logged(life, NoteKept)
    life.simulation.tell(DocumentRemoved(document_id=note.document_id, edition=note.document_id))

    assert reminder(life.until("09:47")).prediction == "1:1 starts at 10:00. With Ana."
    assert NOTE not in life.state("predictor").dump()


def test_only_the_latest_notes_are_remembered():
    book = Notebook()
    for n in range(MOST_NOTES + 1):
        book.keep(NoteKept(document_id=str(n), title="", text="a " * 999, written_at=at("10:00")))

    assert (len(book.notes), "0" in book.notes, len(book.notes["1"].text)) == (200, False, 499)


def test_a_title_that_says_who_it_is_with_does_not_say_with_again():
    life = noted(living(meeting("Lunch with Ana", at("10:00"), *WITH_BEN)))
    assert [note.title for note in logged(life, NoteKept)] == ["Lunch with Ana (Ben Roth)"]


def test_a_merged_card_asks_for_one_brief_with_all_that_it_held():
    life = noted(living(DAILY)).push(
        said("Let's go over the Q3 budget.", role="other", author="Ana")
    )
    card = reminder(life.until("2026-06-02 09:46"))
    life.answer(card).answer(card).until("09:59")

    [request] = logged(life, BriefRequested)
    brief = request.brief
    assert (card.accept_label, life.cards()[-1].id) == ("Yes, prepare", card.id)
    assert {"meeting", "query", "notes"} <= card.action.payload.keys()
    assert (brief.title, brief.query) == ("1:1 at 10:00", "1:1 with Ana; Q3 budget")
    assert (brief.about, brief.local_only) == (logged(life, NoteKept)[0].about, False)
    assert [(each.kind, each.text, each.published_at) for each in brief.held] == [
        ("note", NOTE, at("10:31")),
        ("conversation", "Let's go over the Q3 budget.", at("10:31")),
    ]


def test_a_note_from_a_local_only_calendar_stays_local_in_another_calendars_brief():
    life = noted(keep_local(living(DAILY), "work.ics"))
    life.connect("open.ics", calendar(meeting("Lunch", at("12:00"), *WITH_ANA))).until("11:46")

    [request] = logged(life.answer(reminder(life)), BriefRequested)
    assert logged(life, NoteKept)[0].local_only
    assert (request.brief.local_only, request.brief.held[0].local_only) == (False, True)


@pytest.mark.parametrize("source", ["work.ics", "pushed"])
def test_a_source_that_is_made_local_only_while_the_card_shows_keeps_the_brief_local(source):
    life = living(DAILY).push(said("Let's go over the Q3 budget.", role="other", author="Ana"))
    keep_local(life.until("09:46"), source).answer(reminder(life))

    [request] = logged(life, BriefRequested)
    assert (request.brief.local_only, request.brief.held[0].local_only) == (True, True)
