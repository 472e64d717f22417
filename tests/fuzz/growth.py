"""Looks for time that grows faster than the input, which coverage alone never leads to.

A piece of a seed is repeated up to the target's largest input, and compared with a quarter of that.
"""

import signal
import time

from tests.fuzz.findings import attempt, keep

NOTICEABLE_SECONDS = 0.1
HUNG_SECONDS = 4
STEEPEST = 9
"""Four times the input takes 4 times as long if that is linear, and 16 times if quadratic."""
SPLINTERS = [*" \n\t,.;:-_/\\'\"`*#<>[]{}()&=@%1aA", ", ", ". ", " a", "é", "\n\n", "<a>", "1."]


class Hung(BaseException):
    """No Exception, or a reader's last resort would catch it."""


def search(folder, target, random, seconds):
    """Returns how many inputs it tried."""
    tried, end = 0, time.process_time() + seconds
    while time.process_time() < end:
        tried += 1
        grown = _grower(random.choice(target.seeds), random)
        content = grown(target.largest)
        whole = _seconds(folder, target, content)
        if whole < NOTICEABLE_SECONDS:
            continue
        # Twice, since the first may have paid for an import or for the garbage collector.
        whole = min(whole, _seconds(folder, target, content + b" "))
        quarter = _seconds(folder, target, grown(target.largest // 4))
        if whole >= HUNG_SECONDS or whole > max(NOTICEABLE_SECONDS, STEEPEST * quarter):
            keep(folder, target, f"slow-{tried}", content)
    return tried


def _grower(seed, random):
    at = random.randrange(len(seed))
    piece = random.choice(
        [
            random.choice(SPLINTERS).encode(),
            seed[at : at + random.choice([1, 2, 3, 5, 8, 13, 40])],
            seed[at:].partition(b"\n")[0] + b"\n",
        ]
    )
    cut = random.randrange(len(piece))
    is_numbered = random.random() < 0.25  # Copies that differ get past a check for repeats.

    def grown(size):
        count = max(size - len(seed), 1) // (len(piece) + 5 * is_numbered)
        if is_numbered:
            run = b"".join(b"%b%05d%b" % (piece[:cut], n, piece[cut:]) for n in range(count))
        else:
            run = piece * count
        return seed[:at] + run + seed[at:]

    return grown


def _seconds(folder, target, content):
    signal.signal(signal.SIGPROF, _give_up)
    start = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_PROF, HUNG_SECONDS)
        attempt(folder, target, content)
    except Hung:
        return HUNG_SECONDS
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - start


def _give_up(*_):
    raise Hung
