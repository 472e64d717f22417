"""Calendars drawn from so few ids, times and titles that they often collide."""

from hypothesis import strategies as st

from tests.unit.collector.samples import at, event

events = st.builds(
    event,
    st.sampled_from(["Review", "review", "Lunch"]),
    st.sampled_from([at("08:00"), at("10:00"), at("15:00"), at("10:00", day=3)]),
    id=st.sampled_from("abcde"),
    kind=st.sampled_from(["meeting", "meeting", "free"]),
    cancelled=st.sampled_from([False, False, True]),
    response=st.sampled_from(["own", "accepted", "unanswered", "declined"]),
    others_declined=st.booleans(),
    revision=st.integers(0, 2),
)
calendars = st.lists(events, max_size=5, unique_by=lambda entry: entry.id)
