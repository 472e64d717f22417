import pytest

from crosspoll_collector.connectors.github import CONNECTOR
from crosspoll_common.errors import Problem
from tests.support import errands
from tests.support.github import FakeGitHub, pull_request
from tests.support.outside import Outside, Reply


@pytest.fixture
def github():
    with FakeGitHub() as fake:
        yield fake


async def read(github, trusted=True, **options):
    options = {"token": github.token} | options
    return await errands.read(CONNECTOR, options, config=github.config, trusted=trusted)


def references(reading):
    return [review.reference for review in reading.reviews]


async def test_a_request_becomes_a_review_and_a_draft_does_not(github):
    github.pull_requests = [pull_request(142, "Fix\nthe cart"), pull_request(7, "Soon", draft=True)]
    reading = await read(github, trusted=False)
    assert (reading.kind, reading.name) == ("reviews", "GitHub")
    assert [review.model_dump(exclude={"id"}) for review in reading.reviews] == [
        {
            "reference": "#142",
            "title": "Fix the cart",
            "url": "https://github.com/acme/shop/pull/142",
            "repository": "acme/shop",
            "author": "ada",
        }
    ]


async def test_every_page_is_read_and_neither_order_nor_activity_is_a_change(github):
    github.pull_requests = [pull_request(number, "Work") for number in (8, 9, 10, 11, 12)]
    github.page_size = 2
    before = await read(github)
    github.pull_requests = [pull | {"updated_at": "later"} for pull in github.pull_requests[::-1]]
    assert references(before) == ["#8", "#9", "#10", "#11", "#12"]
    assert await read(github) == before


async def test_one_number_in_two_repositories_is_two_reviews(github):
    github.pull_requests = [pull_request(1, "A"), pull_request(1, "A", repository="acme/docs")]
    assert len({review.id for review in (await read(github)).reviews}) == 2


async def test_requests_to_a_team_can_be_left_out(github):
    github.pull_requests = [pull_request(1, "Mine"), pull_request(2, "Ours", team=True)]
    assert references(await read(github)) == ["#1", "#2"]
    assert references(await read(github, teams="false")) == ["#1"]


async def test_a_malformed_item_costs_only_itself(github):
    github.pull_requests = [
        {"title": "No number"},
        pull_request(2, "Odd", user=None, html_url="javascript:alert(1)"),
    ]
    reading = await read(github)
    assert [(r.reference, r.author, r.url) for r in reading.reviews] == [("#2", "", "")]
    assert '"No number"' in reading.warnings[0]


async def test_organisations_hidden_by_single_sign_on_are_mentioned(github):
    github.scripted = [Reply({"items": []}, headers={"X-GitHub-SSO": "partial-results; o=1"})]
    assert "single sign-on" in (await read(github)).warnings[0]


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"token": "renewed"}, "does not accept the token"),
        ({"incomplete": True}, "only a part"),
        ({"rate_limited": True}, "rate limit"),
        ({"pull_requests": [pull_request(1, "Work")] * 1_001}, "teams=false"),
        ({"scripted": [Reply(status=429)]}, "too often"),
        ({"scripted": [Reply(status=403)]}, "read access"),
        ({"scripted": [Reply(status=502)]}, "out of order"),
        ({"scripted": [Reply(b"<html>Sign in")]}, "not what its API should send"),
        ({"scripted": [Reply({"message": "Hello"})]}, "not what its API should send"),
        ({"scripted": [Reply({"items": []}, headers={"Link": "<?a>; rel=next"})] * 40}, "end"),
    ],
)
async def test_a_failure_is_explained_and_never_reads_as_an_empty_list(github, state, words):
    token = github.token
    vars(github).update(state)
    with pytest.raises(Problem, match=words) as raised:
        await read(github, token=token)
    assert token not in str(raised.value)


async def test_a_list_that_changes_between_pages_is_not_believed(github):
    github.scripted = [
        Reply({"total_count": 2, "items": [pull_request(1, "A")]}, 200, {"Link": "<?2>; rel=next"}),
        Reply({"total_count": 1, "items": []}),
    ]
    with pytest.raises(Problem, match="only a part"):
        await read(github)


async def test_the_token_follows_no_link_or_redirect_to_another_server(github):
    with Outside() as other:
        for reply in (
            Reply({"items": []}, headers={"Link": f'<{other.url}/2>; rel="next"'}),
            Reply(status=302, headers={"Location": other.url}),
        ):
            github.scripted = [reply]
            with pytest.raises(Problem):
                await read(github)
    assert not other.requests


@pytest.mark.parametrize("path", ["", "/acme/shop", "/api/v3/"])
async def test_an_enterprise_server_is_found_from_any_of_its_addresses(github, path):
    github.prefix, github.pull_requests = "/api/v3", [pull_request(1, "Work")]
    assert references(await read(github, url=github.url + path)) == ["#1"]


async def test_a_private_enterprise_server_needs_the_permission(github):
    with pytest.raises(Problem, match="private or local"):
        await read(github, url=github.url, trusted=False)


def test_a_new_token_is_the_same_source_and_another_name_or_server_is_not():
    def identity(**options):
        return CONNECTOR.identity(CONNECTOR.options.parse({"token": "old"} | options))

    assert identity() == identity(token="new", teams=False) == identity(url="github.com")
    assert len({identity(), identity(name="Work"), identity(url="git.example.com")}) == 3


@pytest.mark.parametrize(
    "options",
    [{"token": "s3cret…"}, {"token": "Bearer s3cret"}, {"url": "https://me:s3cret@example.com"}],
)
def test_a_mistyped_option_is_refused_without_being_repeated(options):
    with pytest.raises(Problem) as raised:
        CONNECTOR.options.parse({"token": "good"} | options)
    assert "s3cret" not in str(raised.value)
