"""What holds for any input."""

import csv
import io
import json
from contextlib import suppress
from datetime import UTC, datetime
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_collector.history import is_activity_log, read_history
from crosspoll_common.errors import Problem
from tests.unit.history.test_activity_log import LOG, TOGGL, ZONE
from tests.unit.history.test_timeline import EXPORTS

FORMATS = {
    "%Y-%m-%dT%H:%M:%S": None,
    "%d/%m/%Y %H:%M:%S": "dmy",
    "%d.%m.%y %H.%M.%S": "dmy",
    "%m/%d/%y %I:%M:%S %p": "mdy",
    "%a, %d %b %Y %H:%M:%S %z": None,
    "%B %d, %Y %I:%M:%S%p": None,
}
SPLINTERS = [*'",;\n:-+.TZ0\x00²٣[]{}', "99999", "9" * 5000, "pm", "null", "1e999", "+99:00"]


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 4_000_000_000).map(lambda epoch: datetime.fromtimestamp(epoch, UTC)),
            st.text('aé語,;"|', min_size=1, max_size=8),
        ).filter(lambda row: row[0].year < 2070),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(list(FORMATS)),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_is_written_is_read_back(rows, layout, delimiter, encoding):
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter)
    writer.writerows([("Action", "Time"), *((action, f"{time:{layout}}") for time, action in rows)])
    log = read_history(text.getvalue().encode(encoding), zone=UTC, date_order=FORMATS[layout])
    assert [(row.activity.time, row.activity.action) for row in log.rows] == rows


def test_a_damaged_file_is_read_or_refused_and_nothing_else():
    random = Random(1)
    samples = [LOG.encode(), TOGGL.encode()] * 5 + [
        export if isinstance(export, bytes) else json.dumps(export).encode()
        for export in EXPORTS.values()
    ]
    for _ in range(2000):
        content = bytearray(random.choice(samples))
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(content))
            content[at : at + random.randint(0, 4)] = random.choice(SPLINTERS).encode()
        is_activity_log(bytes(content))
        with suppress(Problem):
            read_history(bytes(content), zone=ZONE)
