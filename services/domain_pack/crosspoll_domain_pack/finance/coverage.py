"""What some articles add up to, in words that advise nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence

from crosspoll_domain_pack.finance.events import events_in
from crosspoll_domain_pack.finance.stance import LABELS, Stance
from crosspoll_outside import Page

MOST_EVENTS = 5


def notices_on(subject: str, pages: Sequence[Page], stances: Sequence[Stance]) -> Iterator[str]:
    if not pages:
        return
    counts = Counter(stance.label for stance in stances)
    tally = ", ".join(f"{counts[label]} {label}" for label in LABELS if counts[label])
    yield f"Tone of the headlines found on {subject}, as read by machine: {tally}."
    reporters: dict[str, list[str]] = {}
    for page in pages:
        for event in events_in(page.title):
            what = event.kind if event.status == "reported" else f"{event.kind}, {event.status}"
            reporters.setdefault(what, []).append(page.publisher)
    told = [f"{what} ({', '.join(dict.fromkeys(sites))})" for what, sites in reporters.items()]
    if told:
        yield f"Events in those headlines: {'; '.join(told[:MOST_EVENTS])}."
