import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_events.cards import Target
from crosspoll_router.wording import BANNER, CENTRE, SPOKEN, WRIST, fitted, worded
from tests.support.carriers import HOSTILE, delivery

LIMITS = {
    "haptic_notification": WRIST,
    "banner_notification": BANNER,
    "notification_center": CENTRE,
    "voice_brief": SPOKEN + 30,
}
LINK = "https://meet.example/abc-def?pwd=1"
REMINDER = f"Design review starts at 10:00. Where: Room 4. With Grace and Alan. Join: {LINK}"


def as_(form, **changes):
    return worded(delivery(**changes), Target(channel="somewhere", format=form))


@pytest.mark.parametrize("form", ["banner_notification", "notification_center"])
def test_a_banner_keeps_a_reminders_place_people_and_link(form):
    shown = as_(form, body=REMINDER, url=LINK)
    assert (shown.body, shown.channel, shown.format) == (REMINDER, "somewhere", form)


def test_a_banner_drops_a_very_long_link_before_any_words():
    link = f"https://meet.example/{'x' * BANNER}"
    shown = as_("banner_notification", body=REMINDER.replace(LINK, link), url=link)
    assert (shown.body, shown.url) == (REMINDER.partition(" Join")[0], link)


@pytest.mark.parametrize("form", ["prediction_card", "a format of the future"])
def test_a_card_is_whole(form):
    assert as_(form, body="word " * 800).body == "word " * 800


def test_a_wrist_gets_the_whole_sentences_that_fit_and_no_link():
    shown = as_("haptic_notification", body=f"{REMINDER}\nYou last spoke of {'this ' * 20}.")
    assert shown.body == "Design review starts at 10:00. Where: Room 4. With Grace and Alan."


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (REMINDER, "Design review starts at 10:00. Where: Room 4."),
        (f"Lunch is at 12:30. Join: {LINK}", "Lunch is at 12:30."),
        ("R&D 🎉 is *80%* done\n- Ship #142", "R and D is 80 percent done. Ship 142."),
        ("<b>Café</b> 会议 starts at 9:00.", "Café 会议 starts at 9:00."),
        (LINK, "Design review at 10:00."),
    ],
)
def test_a_voice_says_a_sentence_or_two_without_links_or_symbols(written, said):
    assert as_("voice_brief", body=written).body == said


@pytest.mark.parametrize("form", LIMITS)
def test_a_title_is_one_line(form):
    assert not re.search(r"[\r\n]", as_(form, title=HOSTILE).title)


def test_words_make_room_for_what_would_run():
    shown = as_("haptic_notification", body=f"{'word ' * 50}\nRuns: set_timer minutes=5")
    assert shown.body.endswith("word…\nRuns: set_timer minutes=5")
    assert "accept" in shown.answers


@pytest.mark.parametrize("form", ["haptic_notification", "voice_brief"])
def test_what_cannot_be_shown_cannot_be_accepted(form):
    shown = as_(form, body=f"Open the door?\nRuns: webhook data={'x' * 200}")
    assert shown.answers == ("dismiss", "later", "edit")
    assert shown.body.startswith("Open the door?")


@given(
    st.sampled_from(sorted(LIMITS)),
    st.text(max_size=60),
    st.integers(1, 60),
    st.text("ab {}=", min_size=1, max_size=300),
)
def test_anything_fits_and_accept_comes_only_with_all_that_it_runs(form, text, times, runs):
    shown = as_(form, body=f"{text * times}\nRuns: {runs}")
    assert len(shown.body) <= LIMITS[form]
    assert "accept" not in shown.answers or shown.body.endswith(f"\nRuns: {runs}")


def test_a_limit_can_be_in_bytes():
    shown = fitted(delivery(body="会" * 100), 30, lambda text: len(text.encode()))
    assert shown.body == "会" * 9 + "…"
