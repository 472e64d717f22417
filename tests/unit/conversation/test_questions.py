import pytest

from tests.unit.conversation.talk import context, said


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("I found two flights. Which date works for you?", "Which date works for you?"),
        ("Should I book the 9:00 or the 11:30?", None),
        ("Booked. Is Dr. Lee still your dentist? Anything else?", "Is Dr. Lee still your dentist?"),
        ("Options:\n- train\n- bus\n**Which do you prefer?** 🙂", "Which do you prefer?"),
        ("Hi Ana, did the invoice arrive?", None),
        ("How are you getting to the airport?", None),
        ("Is the figure 3.5 or 35? No rush.", "Is the figure 3.5 or 35?"),
        ("¿Cuándo llega el tren", None),
        (
            "好的。你明天几点到\N{FULLWIDTH QUESTION MARK}",
            "你明天几点到\N{FULLWIDTH QUESTION MARK}",
        ),
        ("Wann kommst du morgen?", None),
    ],
)
def test_the_sentence_that_asks_is_pending(text, question):
    assert context(said(text, "assistant")).pending_questions == (question or text,)


@pytest.mark.parametrize(
    "text",
    [
        "Done. Anything else?",
        "Is there anything else I can help with?",
        "Want me to pull up the numbers?",
        "It is drafted — want me to send it or wait?",
        "Would you like a summary?",
        "Shall I set a reminder?",
        "Good morning! How are you today?",
        "Hey Ana, how's it going?",
        "How can I help you today?",
        "Does that make sense?",
        "That was quick, wasn't it?",
        "Pretty neat, right?",
        "Really?",
        "Why did it fail? Because the disk was full.",
        "See https://example.com/search?",
        "See https://example.com/search?q=a for more",
        "Use `ready ? a : b` or `user?`",
        "```sql\nSELECT * FROM t WHERE id = ?\n```",
        "> Is the budget ready?\nIt is.",
        'He asked "is it ready?"',
        "What is a lease? It is a contract. It has a term. It has a price. It ends.",
    ],
)
def test_what_needs_no_answer_is_not_pending(text):
    assert context(said(text, "assistant")).pending_questions == ()


def test_only_a_reply_in_the_same_channel_answers():
    asked = said("Can you send the slides?", "other", channel="mail", hours_ago=3)
    assert context(asked, said("ok")).unanswered == (asked,)
    assert context(asked, said("Ping", "other", channel="mail")).unanswered == (asked,)
    assert context(asked, said("ok", channel="mail")).unanswered == ()


def test_the_persons_own_question_waits_for_anyone_else():
    asked = said("Should I bring the contract?", hours_ago=3)
    assert context(asked, said("hello")).unanswered == (asked,)
    assert context(asked, said("Yes.", "assistant")).unanswered == ()


def test_the_latest_five_are_kept_once_each_beside_their_messages():
    asked = [said(f"Is room {n} free?", "other") for n in (1, 2, 3, 4, 5, 6, 6)]
    found = context(*asked)
    assert found.pending_questions == tuple(f"Is room {n} free?" for n in (6, 5, 4, 3, 2))
    assert found.pending_questions == tuple(message.text for message in found.unanswered)


def test_a_question_is_let_go_within_three_days():
    assert context(said("Is it ready?", hours_ago=65)).pending_questions
    assert not context(said("Is it ready?", hours_ago=72)).pending_questions
