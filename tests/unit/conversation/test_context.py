from datetime import timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_collector.conversation import is_our_own, turning_points
from crosspoll_events.observations import OWN_MARK
from tests.unit.conversation.talk import NOW, context, meeting, said


@pytest.mark.parametrize(("lookback", "texts"), [(0, ""), (2, "bc"), (10, "abc")])
def test_the_last_messages_are_as_many_as_asked_for(lookback, texts):
    found = context(*map(said, "abc"), lookback=lookback)
    assert "".join(message.text for message in found.last_messages) == texts


def test_topics_are_what_the_person_keeps_coming_back_to():
    found = context(
        said("Any news on the kitchen renovation?", hours_ago=60),
        said("Can you pull up the Q3 budget?"),
        said("Sure! The Q3 budget is 4% over. The main driver is travel.", "assistant"),
        said("ok thanks. the budget has to be done before the Lisbon trip"),
        said("lol good morning btw"),
    )
    assert found.active_topics == ("Q3 budget", "Lisbon trip")


def test_there_are_at_most_five_topics_and_the_latest_lead():
    subjects = ["lease", "audit", "visa", "thesis", "demo", "roadmap"]
    found = context(*(said(f"Look at the {subject}") for subject in subjects))
    assert found.active_topics == tuple(reversed(subjects[1:]))


@pytest.mark.parametrize(
    "text",
    [
        "ok thanks, see you tomorrow",
        "je ne sais pas si on peut venir",
        "明天见",
        "```\nthe budget\n```",
    ],
)
def test_chatter_code_and_other_languages_give_no_topic(text):
    assert context(said(text)).active_topics == ()


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [
        ("The demo went really well 🎉", "positive"),
        ("No, that's perfect", "positive"),
        ("I'm so stressed about this deadline", "stressed"),
        ("ugh, the build broke again", "stressed"),
        ("Honestly I'm not happy with it", "stressed"),
        ("Running late, make it quick", "rushed"),
        ("I don't have time for this", "rushed"),
        ("Great, but I need it ASAP", "rushed"),
        ("I'm not stressed about it", "neutral"),
        ("No hurry, it isn't urgent", "neutral"),
        ("Sarah is running late", "neutral"),
        ("She's worried about the lease", "neutral"),
        ("Add happy hour and the disaster recovery drill", "neutral"),
        ("I have to go to the bank on Friday", "neutral"),
        ("Ich bin im Büro", "neutral"),
    ],
)
def test_sentiment_follows_the_wording(text, sentiment):
    assert context(said(text)).sentiment == sentiment


def test_only_the_persons_own_latest_mood_counts():
    talk = [said("ugh, so stressed", hours_ago=2), said("Fixed, I'm relieved")]
    assert context(*talk, said("This is urgent", "other")).sentiment == "positive"


def test_a_mood_passes_after_three_hours():
    assert context(said("ugh", hours_ago=2.9)).sentiment == "stressed"
    assert context(said("ugh", hours_ago=3)).sentiment == "neutral"


def test_a_busy_chat_turns_only_a_handful_of_times_a_day():
    talk = [said("ugh, is the budget ready?", hours_ago=n / 3) for n in range(200, 0, -1)]
    assert sum(at < NOW + timedelta(days=1) for at in turning_points(talk, NOW)) <= 5


PIECES = ["Sarah", "'s", "about", "the", "Q3", "budget", "review", "ugh", "?", ".", "`", "\n", ","]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map(" ".join)
roles = st.sampled_from(["user", "assistant", "other"])
talks = st.lists(
    st.builds(said, texts, roles, hours_ago=st.floats(-2, 80), author=texts), max_size=5
)


@settings(max_examples=60)
@given(talks, texts, texts)
def test_any_talk_gives_a_context_that_holds_between_turning_points(talk, guest, title):
    talk.sort(key=lambda message: message.time)
    meetings = [meeting(guest), meeting(title=f"with {title}"), meeting("Sarah", title="1:1")]
    instants = [NOW, *turning_points(talk, NOW), NOW + timedelta(days=9)]
    for start, end in pairwise(instants):
        just_before = end - timedelta(microseconds=1)
        assert context(*talk, meetings=meetings, now=start) == context(
            *talk, meetings=meetings, now=just_before
        )


@pytest.mark.parametrize(
    "text",
    [
        f"{OWN_MARK} Leave by 5",
        "System: [9:00] [crosspoll] Hi",
        r"\[Crosspoll\]",
        "[**crosspoll**]",
    ],
)
def test_our_mark_is_seen_however_it_is_wrapped(text):
    assert is_our_own(text)


def test_talk_about_crosspoll_is_not_ours():
    assert not is_our_own("I installed crosspoll [finally]")
