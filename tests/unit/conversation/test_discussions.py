import pytest

from crosspoll_events.agenda import Person
from tests.unit.conversation.talk import context, meeting, said


def discussed(event, *messages):
    messages = [said(m) if isinstance(m, str) else m for m in messages]
    return [(d.person, d.topic) for d in context(*messages, meetings=[event]).discussions]


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Sarah wants to go over the Q3 budget tomorrow", "Q3 budget"),
        ("Had a call with Sarah about the hiring plan.", "the hiring plan"),
        ("remind me to send sarah the vendor contract", "the vendor contract"),
        ("Sarah's pricing proposal looks solid", "the pricing proposal"),
        ("Sarah and I discussed onboarding yesterday", "onboarding"),
        ("Sarah Chen said the database migration slipped again", "the database migration"),
        ("Sarah called. She is worried about the new office lease.", "the office lease"),
        ("Can you draft a note to Sarah re: Project Atlas?", "Project Atlas"),
        ("Ask Sarah whether the **API redesign** is still on", "API redesign"),
        ("I need to review the Q3 budget numbers with Sarah", "Q3 budget numbers"),
        ("Sarah asked about PR #142", "PR #142"),
        ("Sarah asked about the 2027 roadmap", "2027 roadmap"),
        ("Talked to Sarah about the marketing plan for next year", "the marketing plan"),
        ("Book the dentist, then tell Sarah the demo moved", "the demo"),
        ("Sarah thinks the launch timeline needs another week", "the launch timeline"),
        ("I promised Sarah I'd look at the churn numbers", "the churn numbers"),
        ("Sarah hasn't reviewed my PR yet", "the PR"),
        ("Discussed Q3 budget with Sarah", "Q3 budget"),
        ("Sarah was asking about machine learning", "machine learning"),
    ],
)
def test_the_topic_is_a_short_noun_phrase(text, topic):
    assert discussed(meeting("Sarah Chen"), text) == [("Sarah", topic)]


@pytest.mark.parametrize(
    "text",
    [
        "Thanks Sarah!",
        "Sarah is running late",
        "Sarah has a cold",
        "Get me Sarah's phone number",
        "Meeting with Sarah moved to Room B2",
        "Sarah reviewed Tom's draft",
        "Sarah estimates two weeks",
        "Lunch with Sarah at the Italian place",
        "When is my meeting with Sarah?",
        "Sarah asked about it again",
        "Sarah will be there in about ten minutes",
        "Sarah is about to leave",
        "How about Thursday for Sarah?",
        "Say hi to Sarah. The Q3 budget is due on Friday.",
        "Sarah Connor sent the vendor contract",
        "Sarahs and Saras wrote the vendor contract",
        "The vendor contract is at https://example.com/sarah/contract",
        "Sarah will das Angebot morgen mit dir besprechen",
        "莎拉 Sarah 想讨论预算",
    ],
)
def test_a_mention_without_a_topic_or_of_someone_else_gives_nothing(text):
    assert discussed(meeting("Sarah Chen"), text) == []


@pytest.mark.parametrize(
    ("guest", "text", "is_meant"),
    [
        ("Will Turner", "Will the vendor contract be ready?", False),
        ("Will Turner", "I will send the vendor contract", False),
        ("Will Turner", "Will said the vendor contract is signed", True),
        ("Will Turner", "Send Will Turner the vendor contract", True),
        ("May Lin", "The vendor contract ends in May", False),
        ("May Lin", "May's invoice is late", False),
        ("May Lin", "Went over the vendor contract with May", True),
        ("Mark Roe", "Mark the vendor contract as done", False),
        ("Mark Roe", "Mark's vendor contract is signed", True),
        ("Thomas Berg", "I sent Rachel Thomas the vendor contract", False),
        ("Chen, Sarah", "Sarah C. has the vendor contract", True),
        ("Dr. José Núñez (Acme)", "José has the vendor contract", True),
        ("priya.nair@example.com", "Priya has the vendor contract", True),
        ("priya.nair@example.com", "Priya Shah has the vendor contract", False),
        ("finance@example.com", "Finance has the vendor contract", False),
        ("cloud@example.com", "our cloud vendor contract is signed", False),
        ("Platform Team", "Platform has the vendor contract", False),
    ],
)
def test_a_name_counts_only_where_it_means_the_guest(guest, text, is_meant):
    assert bool(discussed(meeting(guest), text)) == is_meant


@pytest.mark.parametrize(
    ("title", "people"),
    [
        ("1:1 with Sarah", ["Sarah"]),
        ("Sarah 1:1", ["Sarah"]),
        ("Sarah / Tom 1:1", ["Sarah", "Tom"]),
        ("Lunch w/ Sarah and Tom", ["Sarah", "Tom"]),
        ("Call Sarah", ["Sarah"]),
        ("Meeting with Sarah Connor", []),
        ("Sync with Finance", []),
        ("Dinner with Sarah's parents", []),
        ("Buy a present for Sarah", []),
    ],
)
def test_a_meeting_without_guests_is_with_those_in_its_title(title, people):
    text = "Sarah Chen, Tom and Finance want to go over the Q3 budget"
    assert [person for person, _ in discussed(meeting(title=title), text)] == people


def test_the_last_message_with_a_topic_wins():
    talk = ["Sarah sent the contract", "Sarah asked about the Q3 budget", "Thanks Sarah"]
    assert discussed(meeting("Sarah Chen"), *talk) == [("Sarah", "Q3 budget")]


@pytest.mark.parametrize(
    ("author", "is_hers"),
    [("Sarah", True), ("Sarah Chen", True), ("sarah.chen@example.com", True), ("Sarah Fox", False)],
)
def test_what_the_guest_wrote_counts_without_her_name_in_it(author, is_hers):
    message = said("I've updated the hiring plan", "other", author=author)
    assert bool(discussed(meeting("Sarah Chen"), message)) == is_hers


def test_an_agenda_that_the_assistant_reads_out_is_no_discussion():
    agenda = said("Today: 1:1 with Sarah at 10, the budget review at 2.", "assistant")
    assert discussed(meeting("Sarah Chen"), agenda) == []


def test_namesakes_are_told_apart_by_surname_or_not_at_all():
    talk = ["Sarah Fox has the contract", "Sarah asked about the Q3 budget"]
    assert discussed(meeting("Sarah Chen", "Sarah Fox"), *talk) == [("Sarah Fox", "the contract")]


@pytest.mark.parametrize(
    "event",
    [
        meeting("Sarah Chen", people_count=30),
        meeting("Sarah Chen", cancelled=True),
        meeting("Sarah Chen", all_day=True),
        meeting(people=(Person(name="Sarah Chen", declined=True),)),
    ],
)
def test_a_crowd_or_a_meeting_that_she_will_not_be_in_gives_nothing(event):
    assert discussed(event, "Sarah asked about the Q3 budget") == []


def test_a_meeting_that_spans_both_days_is_listed_once():
    event, message = meeting("Sarah Chen"), said("Sarah asked about the Q3 budget")
    [discussion] = context(message, meetings=[event, event]).discussions
    assert (discussion.meeting_id, discussion.message) == (event.id, message)
