"""Who and what there is in a run."""

from itertools import count

from crosspoll_events.subjects import partition_of

MOST_USERS = 200
UNLUCKY = "unlucky"
# In the same partition, so that in every service the two share a process, a loop and its workers.
NEIGHBOUR = next(
    name for n in count() if partition_of(name := f"neighbour-{n}") == partition_of(UNLUCKY)
)
LOAD = tuple(f"person-{number}" for number in range(MOST_USERS))
EVERYONE = (*LOAD, UNLUCKY, NEIGHBOUR)
MOVES = {"UPUP": 8, "DOWN": -7, "FLAT": 0.1}
"""Each ticker's last change, in percent."""
