"""The twin against a real local model, from a calendar to a verdict."""

from datetime import UTC, datetime, timedelta

from tests.e2e.conftest import ANY_HOUR
from tests.support.calendars import calendar, meeting
from tests.support.stack import Stack, wait_for


def test_a_local_model_gives_valid_predictions_that_the_rails_judge(local_model, tmp_path):
    start = datetime.now(UTC) + timedelta(minutes=28)
    review = meeting("Q3 budget review", start, "ATTENDEE;CN=Sarah:mailto:sarah@example.com")
    env = ANY_HOUR | local_model.env | {"CROSSPOLL_PREDICTION__MODEL": local_model.name}
    with Stack(tmp_path / "data", **env) as stack, stack.client() as client:
        stack.up.wait_for_line(f"{local_model.name} works (local)")
        client.upload_source("work.ics", calendar(review))

        call = wait_for(lambda: client.model().last_call, patience=420)
        [ended] = stack.events("inference_ended")
        assert [attempt.outcome for attempt in call.attempts] == ["ok"], ended
        assert 1 <= len(ended["data"]["suggestions"]) <= 3, ended
        assert call.embedding_problem == ""

        cards = wait_for(lambda: [*client.cards(), *client.cards(held_back=True)])
        assert {card.metadata.model_id for card in cards} == {local_model.name}
        assert client.model().today.spent_usd == 0
        stack.run("replay", "--verify")
        for card in cards:
            print(f"{card.confidence:.2f} {card.reason or 'sent'}: {card.prediction}")
