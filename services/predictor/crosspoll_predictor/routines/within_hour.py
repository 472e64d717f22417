"""Signals of whether an action starts within an hour, drawn from past moments like this one.

Arrays run over moments, then actions, then past moments. A signal uses only what began before its
moment, so a whole day can be learned from at once, after it is over.
"""

from collections.abc import Iterator

import numpy as np

from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.signals import Signal, Signals, log_odds, regularity, share
from crosspoll_predictor.routines.units import (
    DAY,
    HOUR,
    MINUTE,
    SATURDAY,
    WEEK,
    Floats,
    Ints,
    around_the_clock,
    bell,
    faded,
    log_span,
    weekday,
)

DAYS_COMPARED = 70
TIMES_COMPARED = 30
TRIGGERS = 4
TRIGGER_LASTS = 90 * MINUTE


def hour_signals(history: History, moments: Ints, actions: Ints) -> Signals:
    """`actions` has a row for each moment, or one row for them all."""
    now = moments[:, None]
    actions = np.broadcast_to(actions, (len(moments), actions.shape[-1]))
    since, _ = history.around(actions, now)
    known_for = np.clip(now - history.clock[0], DAY, 4 * WEEK)
    usual = (history.count(actions, now - 4 * WEEK, now) + 0.2) * HOUR / known_for
    base = (usual / (1 + usual)).astype(np.float32)
    return Signals.of(
        actions.shape,
        [
            ("usual rate", log_odds(base)),
            ("known for", log_span(known_for)),
            ("deeds a day", np.log((history.deeds_in(4 * WEEK, now) + 1) * DAY / known_for)),
            *regularity(history, now),
            *_lately(history, now, actions, since),
            *_on_other_days(history, now, actions, since, base),
            *_after_the_last_deed(history, now, actions, base),
            *_after_recent_triggers(history, now, actions, since, base),
        ],
    )


def _lately(history: History, now: Ints, actions: Ints, since: Ints) -> Iterator[Signal]:
    for name, span in ("3 hours", 3 * HOUR), ("day", DAY), ("week", WEEK):
        yield f"times in the last {name}", np.log1p(history.count(actions, now - span, now))
        yield f"deeds in the last {name}", np.log1p(history.deeds_in(span, now))
    yield "since", log_span(since)
    yield "just done", faded(since, HOUR)
    yield "done today", since < (now - 4 * HOUR) % DAY

    rows, real = history.last_rows(actions, now, 12)
    gaps, waited = history.own_gap[rows], since[..., None]
    as_long = real & (gaps >= waited)
    yield "gaps as long", np.log(as_long.sum(-1) + 0.5)
    yield "gaps that ended now", log_odds(share(as_long, gaps < waited + HOUR, 0.05, 1))


def _on_other_days(
    history: History, now: Ints, actions: Ints, since_now: Ints, base: Floats
) -> Iterator[Signal]:
    weeks = min(int(now.max() - history.clock[0]) // WEEK + 1, DAYS_COMPARED // 7)
    ago = np.arange(7 * max(weeks, 1), 0, -1) * DAY
    today = now[..., None]
    then = today - ago
    since, wait = history.around(actions[..., None], then)
    hit = (wait < HOUR).astype(np.float32)
    missed_by = np.maximum(np.minimum(wait - HOUR, since), 0).astype(np.float32)
    close, near = bell(missed_by, 15 * MINUTE), bell(missed_by, HOUR)

    known = then + HOUR > history.clock[0]
    days = known * faded(ago, 4 * WEEK)
    alike = days * ((weekday(then) >= SATURDAY) == (weekday(today) >= SATURDAY))
    same = known * faded(ago, 6 * WEEK) * (ago % WEEK == 0)
    nearby = share(days, near, base, 1)
    daily = share(days, hit, nearby / 3, 1)
    on_alike = share(alike, hit, daily, 1)
    yield "days alike", np.log1p(alike.sum(-1))
    yield "near this time", log_odds(nearby)
    yield "at this time", log_odds(daily)
    yield "at this time lately", log_odds(share(alike * faded(ago, 3 * DAY), hit, on_alike, 0.3))
    yield "on days alike", log_odds(on_alike)
    yield "close on days alike", log_odds(share(alike, close, daily, 1))
    yield "earlier on days alike", log_odds(share(alike, since < 2 * HOUR, daily, 1))
    yield "on this weekday", log_odds(share(same, hit, on_alike, 0.7))
    yield "near on this weekday", log_odds(share(same, near, nearby, 0.7))
    yield "close a week ago", (known * close)[..., -7]
    yield "close a day ago", (known * close)[..., -1]
    yield "ever on this weekday", log_odds(share(same, missed_by < 8 * HOUR, nearby, 0.7))
    yield "on kindred weekdays", log_odds(share(_kindred(days, near), hit, daily, 0.7))

    yield "near this time lately", log_odds(share(days * faded(ago, 5 * DAY), near, nearby, 0.5))
    for name, weights in ("days alike", alike), ("this weekday", same):
        hits = np.vecdot(weights, hit)
        since_a_hit = np.cumsum(((close > 0.5) & (weights > 0))[..., ::-1], -1)[..., ::-1] == 0
        yield f"hits on {name}", np.log(hits + 0.3)
        yield f"misses on {name}", np.log(np.maximum(weights.sum(-1) - hits, 0) + 0.3)
        yield f"misses running on {name}", np.log1p((since_a_hit & (weights > 0)).sum(-1))

    as_due = alike * ((since < 3 * HOUR) == (since_now[..., None] < 3 * HOUR))
    as_stale = days * bell(log_span(since) - log_span(since_now)[..., None], 0.5)
    last_then, last_now = history.last_deed(then), history.last_deed(today)
    same_deed = days * (history.name[last_then] == history.name[last_now])
    silence = log_span(np.maximum(today - history.clock[last_now], 0))
    silence_then = log_span(np.maximum(then - history.clock[last_then], 0))
    as_silent = days * bell(silence_then - silence, 0.5)
    for name, weights in (
        ("as due", as_due),
        ("as stale", as_stale),
        ("after the same deed", same_deed),
        ("as silent", as_silent),
    ):
        yield f"on days {name}", log_odds(share(weights, hit, on_alike, 1))
        yield f"days {name}", np.log1p(weights.sum(-1))
    yield "silence", silence[..., 0]
    yield "days as long silent", np.log(share(days, silence_then > silence - 0.2, 0.5, 0.5))
    was_busy = history.next_deed_in(then) < HOUR
    busy = share(alike, was_busy, 0.2, 1)
    yield "busy at this time", log_odds(busy)
    yield "busy on this weekday", log_odds(share(same, was_busy, busy, 1))
    yield "busy on days as silent", log_odds(share(as_silent, was_busy, busy, 1))


def _kindred(days: Floats, near: Floats) -> Floats:
    """Favours the weekdays that go as today's does, as Monday may with Wednesday and Friday."""

    def by_weekday(values: Floats) -> Floats:
        total: Floats = values.reshape(*values.shape[:-1], -1, 7).sum(-2)
        return total

    rates = by_weekday(days * near) / (by_weekday(days) + 0.1)
    return days * np.tile(bell(rates - rates[..., :1], 0.25), days.shape[-1] // 7)


def _after_the_last_deed(
    history: History, now: Ints, actions: Ints, base: Floats
) -> Iterator[Signal]:
    last = history.last_deed(now)
    rows, start, then, weights = _earlier_times(history, last, now)
    hit = (history.around(actions[..., None], then)[1] < HOUR).astype(np.float32)
    as_quiet = weights * (history.next_deed_in(history.clock[rows] + 1) > then - start - 2)
    followed = share(as_quiet, hit, base, 1)
    same_run = as_quiet * (history.run[rows] == history.run[last][..., None])
    same_time = as_quiet * bell(around_the_clock(then - now[..., None]), 90 * MINUTE)
    yield "is the last deed", actions == history.name[last]
    yield "after this deed", log_odds(followed)
    yield "times after this deed", np.log1p(as_quiet.sum(-1))
    yield "after this run", log_odds(share(same_run, hit, followed, 1))
    yield "times after this run", np.log1p(same_run.sum(-1))
    yield "after this deed at this time", log_odds(share(same_time, hit, followed, 1))


def _after_recent_triggers(
    history: History, now: Ints, actions: Ints, since_now: Ints, base: Floats
) -> Iterator[Signal]:
    """What the most telling of the last few cues, arrivals and deeds has led to."""
    best, hits, misses = base.copy(), np.zeros_like(base), np.zeros_like(base)
    newest = np.searchsorted(history.clock, now) - 1
    for rows in newest - np.arange(TRIGGERS)[:, None, None]:
        live = np.flatnonzero(
            (rows >= 0) & (now - history.end[np.maximum(rows, 0)] < TRIGGER_LASTS)
        )
        if not len(live):
            continue
        _, start, then, weights = _earlier_times(history, rows[live], now[live])
        since, wait = history.around(actions[live, :, None], then)
        answered = since_now[live] < now[live] - history.clock[rows[live]]
        weights = weights * ((since < then - start) == answered[..., None])
        followed = share(weights, wait < HOUR, base[live], 1.5)
        for tally, outcome in (hits, wait < HOUR), (misses, wait >= HOUR):
            tally[live] = np.where(followed > best[live], (weights * outcome).sum(-1), tally[live])
        best[live] = np.maximum(followed, best[live])
    yield "after a trigger", log_odds(best)
    yield "hits after that trigger", np.log(hits + 0.3)
    yield "misses after that trigger", np.log(misses + 0.3)


def _earlier_times(history: History, row: Ints, now: Ints) -> tuple[Ints, Ints, Ints, Floats]:
    """Earlier rows of that name, their starts, the moments as long after them, and weights."""
    rows, real = history.last_rows(history.name[row], history.clock[row], TIMES_COMPARED)
    start, is_over = history.clock[rows], history.end[row] < now
    elapsed = now - np.where(is_over, history.end[row], history.clock[row])
    then = np.where(is_over[..., None], history.end[rows], start) + elapsed[..., None]
    is_settled = then + HOUR <= now[..., None]
    return rows, start, then, (real & is_settled) * faded(np.arange(TIMES_COMPARED)[::-1], 20)
