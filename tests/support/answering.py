"""A person who is sent plugins' cards on a real stack, and answers them."""

from uuid import uuid4

from crosspoll_client import Proposal
from tests.support.stack import wait_for

UNHURRIED = {
    "safety.max_per_hour": 1_000,
    "safety.max_per_day": 1_000,
    "safety.adaptive_throttle": "off",
    "feedback.learning": "off",
}
CHORES = (
    *("water the plants", "book the dentist", "send the invoice", "renew the passport"),
    *("call the plumber", "back up the laptop", "pay the rent", "order more coffee"),
    *("return the parcel", "charge the bike", "file the receipts", "defrost the freezer"),
    *("check the tyres", "empty the inbox", "wash the windows", "collect the keys"),
    *("read the contract", "plan the trip", "feed the cat", "print the tickets"),
    *("cancel the trial", "sharpen the knives", "update the budget", "post the letter"),
)


def sent(client, text):
    card_id = client.propose(Proposal(key=str(uuid4()), text=text, confidence=1))
    wait_for(lambda: card_id in {card.id for card in client.cards()})
    return card_id


def edit_chores(client, chores):
    for chore in chores:
        card_id = sent(client, f"It would be a good idea to {chore} today.")
        client.answer(card_id, "edit", text=f"Psst, captain: {chore}!")
