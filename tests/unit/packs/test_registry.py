import asyncio
import threading
import tomllib
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from crosspoll_common.errors import Problem
from crosspoll_domain_pack import registry
from crosspoll_domain_pack.enclosure import Enclosure
from crosspoll_domain_pack.registry import Registry, enabled
from crosspoll_events.packs import DomainWanted, PackResearchWanted, PackReviewWanted, SourcedClaim
from tests.support.manual import samples
from tests.support.packs import NoModels, installed, tools

BY_THE_INTERFACE = """
import asyncio, sys, time
from crosspoll_domain_pack.pack import DomainPack

class Tides(DomainPack):
    @property
    def name(self):
        return "tides"

    @property
    def keywords(self):
        return ["tide"]

    async def enhance_research(self, query, context):
        {body}

    async def enhance_verification(self, claims, context):
        {body}

    def get_capabilities(self):
        return ["tables"]
"""


@pytest.fixture
def packs(tmp_path):
    with ExitStack() as stack:

        def make(setting="", code=None, target="tides_pack:Tides", models=None):
            if code:
                stack.enter_context(installed(tmp_path, code, setting, target))
            return stack.enter_context(closing(Registry(enabled(setting), tools(models))))

        yield make


def detect(packs, text, pack=""):
    return packs.detect(DomainWanted(user="ana", text=text, pack=pack))


def research(packs, pack, query="When is high tide?", **more):
    return packs.research(PackResearchWanted(user="ana", pack=pack, query=query, **more))


def verify(packs, pack, text, publisher=""):
    claims = (SourcedClaim(text=text, publisher=publisher),)
    return packs.verify(PackReviewWanted(user="ana", pack=pack, claims=claims))


async def test_the_manuals_python_pack_is_found_by_its_entry_point(packs):
    [code], [project] = samples("packs.md"), samples("packs.md", "toml")
    target = tomllib.loads(project)["project"]["entry-points"]["crosspoll.packs"]["gardening"]
    own = packs("gardening", code, target)
    assert (await detect(own, "When do I sow garlic?")).pack == "gardening"
    [evidence] = (await research(own, "gardening", "When do I sow garlic?")).evidence
    assert evidence.text == "Sow garlic in autumn."
    assert (await verify(own, "gardening", "Sow at full moon.")).flags[
        0
    ].reason == "It is folklore."
    assert (await detect(packs(), "When do I sow garlic?")).pack == "general"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
async def test_the_manuals_yaml_pack_works_however_it_is_saved(packs, tmp_path, encoding):
    [sample] = samples("packs.md", "yaml")
    (file := tmp_path / "m.yaml").write_text(f"# Café\n{sample}", encoding, newline="\r\n")
    own = packs(str(file))
    domain = await detect(own, "What did NCT01234567 find?")
    assert (domain.pack, domain.by, domain.always_deep) == ("medicine", "entity", True)
    assert len((await research(own, "medicine", "Which dose?")).notices) == 2
    review = await verify(own, "medicine", "A miracle!", "shop.miracle-cures.example")
    assert [flag.kind for flag in review.flags] == ["other", "source"]
    assert review.credibility == {"shop.miracle-cures.example": 0.1}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("name: a\nkeyword: [b]", "line 2: keyword: there is no such key"),
        ("name: a\nkeywords: b", "line 2: keywords: it must be a list"),
        ("name: a\nflags:\n  - reason: b\n    pattern: (c", "line 4: pattern: it is no regular"),
        ("name: a\nflags:\n  - pattern: c", "line 3: reason: it is needed"),
        ("name: a\npublishers:\n  b.example: 7", "line 3: b.example: it should be less than"),
        ("name: a\nname: b", "line 2: name is given twice"),
        ("name: a\nkeywords: &k [b]\nexamples: *k", "line 2: write this value again"),
        ("name: a\n\tkeywords: [b]", "line 2: found character"),
        ("name: general", "Another pack is called general"),
        ("", "must hold `key: value` lines"),
        ("[" * 1000, "a.yaml"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_mistake_in_yaml_is_named_and_costs_only_that_pack(
    packs, tmp_path, text, complaint
):
    (file := tmp_path / "a.yaml").write_text(text)
    domain = await detect(packs(f"{file},policy"), "Who can veto it?")
    assert domain.pack == "policy"
    assert [complaint in failure.problem for failure in domain.failures] == [True]


async def test_what_a_pack_returns_under_its_own_keys_is_evidence(packs):
    own = packs("tides", BY_THE_INTERFACE.format(body='return {**context, "high_tide": "06:12"}'))
    assert [each.text for each in (await research(own, "tides")).evidence] == ["High tide: 06:12"]
    assert not (await verify(own, "tides", "It is high.")).failures


async def test_a_dated_question_gets_nothing_later_or_undated_from_any_pack(packs):
    dates = ["2026-01-01T00:00:00Z", "2026-03-01T00:00:00Z", None]
    found = [{"kind": "news", "title": "", "text": str(d), "published_at": d} for d in dates]
    own = packs("tides", BY_THE_INTERFACE.format(body=f"return {{'evidence': {found}}}"))
    findings = await research(own, "tides", as_of=datetime(2026, 1, 2, tzinfo=UTC))
    assert [each.text for each in findings.evidence] == dates[:1]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("raise KeyError('secret')", "It failed: KeyError at"),
        ("sys.exit('secret')", "It failed: SystemExit"),
        ("raise asyncio.CancelledError", "It gave up"),
        ("await asyncio.sleep(60)", "did not answer"),
        ("time.sleep(60)", "did not answer"),
        ("return None", "not a dictionary"),
        ("return {'evidence': 3, 'flags': 3}", "cannot be used"),
        ("return {'notices': ['a' * 10**6], 'credibility': {'a' * 10**6: 1}}", "more than 500 kB"),
    ],
)
async def test_a_pack_that_misbehaves_is_one_failed_source(packs, monkeypatch, body, complaint):
    monkeypatch.setattr(registry, "WORK_SECONDS", 0.1 if "sleep" in body else 20)
    own = packs("tides", BY_THE_INTERFACE.format(body=body))
    for result in await asyncio.gather(research(own, "tides"), verify(own, "tides", "High.")):
        [failure] = result.failures
        assert failure.source == "the tides pack"
        assert complaint in failure.problem
        assert "secret" not in failure.problem
    assert not (await detect(own, "What is for dinner?")).failures


@pytest.mark.parametrize("code", ["import nowhere", "Tides = 3", "class Tides: 1 / 0", "exit()"])
async def test_a_pack_that_cannot_be_loaded_leaves_the_question_to_general(packs, code):
    domain = await detect(packs("tides", code), "When is high tide?", pack="tides")
    assert (domain.pack, [each.source for each in domain.failures]) == (
        "general",
        ["the tides pack"],
    )


async def test_naming_a_pack_that_is_not_there_lists_those_that_are(packs):
    with pytest.raises(Problem, match="They are general, policy"):
        await detect(packs("policy"), "Anything", pack="tides")


async def test_keywords_and_entities_need_no_model(packs):
    own = packs("finance,policy", models=(models := NoModels()))
    for question, expected in {
        "When are Acme's earnings due?": ("finance", "keyword", ("earnings",), True),
        "What is up with $NOW?": ("finance", "entity", ("NOW",), True),
        "Should I keep my Apple shares?": ("finance", "entity", ("AAPL",), True),
        "Who wrote H.R. 1234?": ("policy", "entity", ("H.R. 1234",), False),
        "What does the Clean Air Act cover?": ("policy", "entity", ("Clean Air Act",), False),
    }.items():
        domain = await detect(own, question)
        assert (domain.pack, domain.by, domain.signs, domain.always_deep) == expected
    assert models.calls == 0
    assert (await detect(own, "Is this stock a good investment?")).pack == "finance"
    assert (await detect(own, "Where is the farmers' market?")).pack == "general"


async def test_no_model_is_loaded_for_a_text_that_is_not_to_be_told_by_meaning(packs):
    own = packs("finance", models=(models := NoModels()))
    domain = await own.detect(DomainWanted(user="ana", text="Design review", by_meaning=False))
    assert (domain.pack, models.calls) == ("general", 0)


async def test_a_call_that_waited_behind_a_blocked_pack_is_dropped_quietly(packs):
    entered, released, places = threading.Event(), threading.Event(), []

    async def block(_pack):
        places.append((threading.current_thread(), asyncio.get_running_loop()))
        entered.set()
        released.wait()

    enclosure = Enclosure(packs().packs["general"]._pack, may_block=True)
    for _ in range(2):
        with pytest.raises(Problem, match="did not answer"):
            await enclosure.call(block, 0.05)
        entered.wait()
    enclosure.close()
    released.set()
    [(thread, loop)] = places
    thread.join()
    assert not asyncio.all_tasks(loop)


async def test_meaning_finds_a_field_and_leaves_everyday_words_alone(packs, local_models):
    own = packs("finance,policy", models=local_models)
    expected = {
        "Is the market going to crash?": "finance",
        "How much of my pension should be in safe assets?": "finance",
        "Will the government ban petrol cars?": "policy",
        "Where is the farmers' market?": "general",
        "How long does chicken stock keep?": "general",
        "How do I share a Google calendar?": "general",
        "Did I pay the water bill?": "general",
        "What happens in Hamlet Act 3?": "general",
    }
    assert {question: (await detect(own, question)).pack for question in expected} == expected


async def test_policy_knows_proposals_and_sites_that_pose_as_official(packs):
    own = packs("policy")
    review = await verify(own, "policy", "The bill would cap rents.", "congress.gov.example.net")
    assert [flag.reason for flag in review.flags] == [
        "It concerns a proposal, which is not law.",
        "congress.gov.example.net looks like congress.gov, but is another site.",
    ]
    review = await verify(own, "policy", "The act caps rents.", "www.congress.gov")
    assert (review.flags, review.credibility) == ((), {"www.congress.gov": 0.95})
