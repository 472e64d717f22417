"""GitHub's issue search, for pull requests that wait for a review."""

from urllib.parse import urlencode

from tests.support.outside import Outside, Reply


def pull_request(number, title, *, repository="acme/shop", author="ada", team=False, **fields):
    """`team`: the review is asked of a team that the person is in."""
    return {
        "number": number,
        "title": title,
        "html_url": f"https://github.com/{repository}/pull/{number}",
        "repository_url": f"https://api.github.com/repos/{repository}",
        "user": {"login": author},
        "draft": False,
        "updated_at": "2026-06-01T08:00:00Z",
        "team": team,
    } | fields


class FakeGitHub(Outside):
    def __init__(self):
        super().__init__()
        self.token = "ghp_s3cret"
        self.pull_requests = []
        self.page_size = 100
        self.incomplete = False
        self.rate_limited = False
        self.prefix = ""  # An Enterprise server has /api/v3.

    @property
    def config(self):
        return {"github_url": self.url}

    def answer(self, request):
        if request.path != f"{self.prefix}/search/issues":
            return Reply({"message": "Not Found"}, 404)
        if request.headers["Authorization"] != f"Bearer {self.token}":
            return Reply({"message": "Bad credentials"}, 401)
        if self.rate_limited:
            return Reply({"message": "API rate limit exceeded"}, 403, {"X-RateLimit-Remaining": 0})
        terms = set(request.query.get("q", "").split())
        with_teams = "review-requested:@me" in terms
        if not terms >= {"is:pr", "is:open"} or with_teams == (
            "user-review-requested:@me" in terms
        ):
            return Reply({"message": "Validation Failed"}, 422)
        found = [pull for pull in self.pull_requests if with_teams or not pull.get("team")]
        return self._page(found, request)

    def _page(self, found, request):
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        page = int(request.query.get("page", 1))
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        more = page * size < min(len(found), 1_000)
        body = {
            "total_count": len(found),
            "incomplete_results": self.incomplete,
            "items": found[(page - 1) * size : page * size],
        }
        return Reply(body, headers={"Link": f'<{following}>; rel="next"'} if more else {})
