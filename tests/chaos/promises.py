"""The rules beyond the path of a card: requests, money, actions, and other people's trouble."""

from collections import Counter
from itertools import pairwise

from tests.chaos.evidence import INVENTED, repeated

# An event that starts something, the events that end it, and the field that they share.
ENDINGS = (
    ("question_asked", ("case_answered", "case_refused"), "case_id"),
    ("brief_requested", ("case_answered",), "case_id"),
    ("learning_queued", ("learning_ended",), "run_id"),
    ("learning_started", ("learning_ended",), "run_id"),
    ("action_requested", ("action_concluded",), "card_id"),
    ("spend_requested", ("spend_reserved", "spend_refused"), "reservation_id"),
    ("ticker_watched", ("quote_read",), "ticker"),
)
# Decisions, unlike a worker's results, of which a crash may leave two.
DECIDED_ONCE = (
    (("case_opened", "case_refused"), lambda each: each.case_id),
    (("case_answered",), lambda each: each.case_id),
    (("brief_requested",), lambda each: each.case_id),
    (("card_raised",), lambda each: each.prediction.id),
    (("learning_started",), lambda each: each.run_id),
    (("learning_ended",), lambda each: each.run_id),
    (("action_requested",), lambda each: each.card_id),
    (("action_concluded",), lambda each: each.card_id),
    (("spend_reserved", "spend_refused"), lambda each: each.reservation_id),
    (("price_moved",), lambda each: (each.move.quote.ticker, each.move.quote.day)),
)


def requests_take_effect(story):
    """As the person saw them acknowledged."""
    done = {
        "question": {each.case_id for each in story.all("case_answered", "case_refused")},
        "document": set(_held(story)),
        "learning": {each.run_id for each in story.all("learning_ended")},
        "correction": {each.preference.command for each in story.all("preference_learned")},
        "export": _written(story),
        "ticker": {each.ticker for each in story.all("quote_read") if each.quote},
    }
    for kind, about in story.requests:
        if about not in done[kind]:
            yield f"nothing came of {kind} {about}"


def requests_end(story):
    """As the log has them, whoever made them."""
    for start, ends, key in ENDINGS:
        ended = {getattr(each, key) for each in story.all(*ends)}
        for left in {getattr(each, key) for each in story.all(start)} - ended:
            yield f"{start} {left} never ended"
    batches = {each.batch_id for each in story.all("batch_requested", "batch_cut")}
    yield from (f"batch {batch} was never written" for batch in batches - _written(story))
    distilled = {each.request_id for each in story.all("distillation_ended")}
    for asked in {event.id for event in story.events("distillation_requested")} - distilled:
        yield f"distillation {asked} never ended"
    raised = {each.prediction.occurrence_key for each in story.all("card_raised")}
    for brief in story.all("brief_requested"):
        if f"brief:{brief.case_id}" not in raised:
            yield f"brief {brief.case_id} never became a card"
    yield from repeated("held", _held(story))


def requests_end_once(story):
    for types, key in DECIDED_ONCE:
        yield from repeated(" or ".join(types), map(key, story.all(*types)))
    for earlier, later in pairwise(story.all("batch_cut")):
        if later.after != earlier.through:
            yield f"a batch ends at answer {earlier.through}, and the next is after {later.after}"


def budgets_hold(story):
    """By the model server's own bill, and by the ledger. Nobody changes a budget after a call."""
    calls = [call for call in story.calls if call.server == "model"]
    reserved = story.all("spend_reserved")
    if len(calls) > len(reserved):
        yield f"the model had {len(calls)} calls, on {len(reserved)} reservations"
    if not reserved:
        return
    settled = {each.reservation_id: each.micro_usd for each in story.all("spend_settled")}
    by_purpose, by_job = Counter(), Counter()
    for each in reserved:
        amount = settled.get(each.reservation_id, each.micro_usd)
        by_purpose[each.purpose] += amount
        by_job[each.purpose, each.job_id] += amount
    if (billed := sum(call.micro_usd for call in calls)) > by_purpose.total():
        yield f"the model billed {billed}, and the ledger knows of {by_purpose.total()}"
    safety = story.all("settings_changed")[-1].settings.safety
    days = len({event.time.date() for event in story.events("spend_reserved")})
    for budget, spent, most in (
        ("the month", by_purpose.total(), safety.monthly_budget_micro_usd),
        ("predictions", by_purpose["predictions"], safety.daily_budget_micro_usd),
        ("questions", by_purpose["questions"], safety.questions_budget_micro_usd),
        ("learning", by_purpose["learning"], safety.learning_budget_micro_usd),
    ):
        if spent > most * days:
            yield f"{spent} was spent on {budget}, of {most}"
    for (purpose, job), spent in by_job.items():
        is_question = purpose == "questions"
        cap = (
            safety.per_question_cap_micro_usd
            if is_question
            else safety.per_prediction_cap_micro_usd
        )
        if spent > cap:
            yield f"{spent} was spent on job {job}, of {cap}"


def no_action_repeats(story):
    """By what the webhook received."""
    called = [call.card_id for call in story.calls if call.is_action]
    yield from repeated("called", called)
    accepted = {each.card_id for each in story.all("card_closed") if each.outcome == "accepted"}
    yield from (f"{card} was called, but never accepted" for card in set(called) - accepted)
    for each in story.all("action_concluded"):
        if each.outcome == "failed" and each.card_id in called:
            yield f"{each.card_id} was called, but is said not to have run"


def pushes_are_approved(story):
    """So the limits on cards hold at the channel too."""
    pushed = {call.card_id for call in story.calls if call.kind == "card.delivered"}
    for card in pushed - {each.delivery.card_id for each in story.all("delivery_requested")}:
        yield f"{card} was pushed, but never requested"


def successes_are_real(story):
    heard = {(call.card_id, call.is_action) for call in story.calls}
    hooked = {each.card_id for each in story.all("action_requested") if each.command == "webhook"}
    for each in story.all("action_concluded"):
        if each.outcome == "done" and each.card_id in hooked and (each.card_id, True) not in heard:
            yield f"the action of {each.card_id} is said to be done, but was never called"
    for each in story.all("push_ended"):
        if each.outcome == "taken" and (each.card_id, False) not in heard:
            yield f"{each.card_id} is said to be pushed, but never arrived"


def nonsense_is_not_believed(story):
    found = {each.case_id: each.evidence for each in reversed(story.all("evidence_gathered"))}
    answered = [each for each in story.all("case_answered") if each.answer]
    for case in answered:
        for source in case.answer.sources:
            if not any(source.quote in each.text for each in found.get(case.case_id, ())):
                yield f"case {case.case_id} quotes what no source said: {source.quote}"
    told = (
        *(case.answer.summary for case in answered),
        *(each.delivery.body for each in story.sent),
        *(each.preference.instruction for each in story.all("preference_learned")),
    )
    yield from (f"an invention got through: {text[:80]}" for text in told if INVENTED in text)


def trouble_delays_no_other(story):
    """By order alone: the call began before the neighbour's visit, and ended after it."""
    for visit in story.visits:
        if not any(call.server == visit.server and call.outlasts(visit) for call in story.calls):
            yield f"the neighbour was never served while a call to the {visit.server} hung"


NEVER = (
    requests_end_once,
    budgets_hold,
    no_action_repeats,
    pushes_are_approved,
    nonsense_is_not_believed,
    trouble_delays_no_other,
)
IN_THE_END = (requests_take_effect, requests_end, successes_are_real)


def _held(story):
    """A document's id for each of its editions that can be found."""
    indexed = {each.edition: each.document_id for each in story.all("document_indexed")}
    gone = {each.edition for each in story.all("edition_discarded")}
    return [document for edition, document in indexed.items() if edition not in gone]


def _written(story):
    return {each.manifest.id for each in story.all("batch_written")}
