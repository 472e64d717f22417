"""What a person can read back, and whether a later release still shows it."""

ROUTES = (
    *("/settings", "/me/tokens", "/devices", "/sources", "/places", "/mutes", "/cards"),
    *("/cards?heldBack=true", "/cases", "/simulations", "/knowledge", "/knowledge/learned"),
    *("/intel/patterns", "/intel/decisions", "/learning/interests", "/learning/prompts"),
    *("/learning/trust", "/learning/runs", "/watchlist", "/twin"),
)
DETAILS = {
    "/cards": ("/why",),
    "/cases": ("",),
    "/knowledge": ("",),
    "/simulations": ("/report", "/chat"),
}
MOVING = {
    *("checkedAt", "nextCheckAt", "problem", "quote", "changePercent"),
    *("freshness", "stale", "weight", "visits", "lastVisit"),
}
"""Fields that change with the clock, or when a restored stack reads its sources again."""


def facts_of(client):
    facts = {route: read(client, route) for route in ROUTES}
    for route, endings in DETAILS.items():
        for detail in [f"{route}/{each['id']}{end}" for each in facts[route] for end in endings]:
            facts[detail] = read(client, detail)
    return facts


def read(client, route):
    path, _, query = route.partition("?")
    return client.call("GET", path, params=dict([query.split("=")]) if query else None)


def settled(facts):
    """Without what time alone changes: an open card expires, and an interest from cases fades."""
    if isinstance(facts, dict):
        moving = MOVING | {"status"} if facts.get("status") == "delivered" else MOVING
        return {key: settled(value) for key, value in facts.items() if key not in moving}
    if isinstance(facts, list):
        return [settled(each) for each in facts if not _fades(each)]
    return facts


def _fades(item):
    return isinstance(item, dict) and item.get("origin") == "cases"


def losses(then, now, where=""):
    """Where `now` lacks or contradicts something in `then`. It may have more."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [
            loss
            for key, value in then.items()
            for loss in losses(value, now.get(key), f"{where}.{key}")
        ]
    if isinstance(then, list) and isinstance(now, list):
        if then and all(isinstance(each, dict) and "id" in each for each in (*then, *now)):
            return losses(*({each["id"]: each for each in side} for side in (then, now)), where)
        return losses(dict(enumerate(then)), dict(enumerate(now)), where)
    return [] if then is None or then == now else [f"{where}: {then!r:.80} is now {now!r:.80}"]
