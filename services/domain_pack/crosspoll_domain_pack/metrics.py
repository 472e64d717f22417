"""Whether the packs work, and the watchlists are read. Only the operator names a pack."""

from prometheus_client import Counter, Gauge

from crosspoll_common import providers
from crosspoll_events.envelope import Envelope
from crosspoll_events.markets import QuoteRead

LOADED = Gauge("crosspoll_pack_up", "0 if it is enabled and could not be loaded.", ["pack"])
CALLS = Counter("crosspoll_pack_calls", "To recognise, research or verify.", ["pack", "outcome"])
QUOTES = Counter("crosspoll_quote_reads", "Reads of a watched ticker.", ["outcome"])


def note_loading(pack: str, *, loaded: bool) -> None:
    LOADED.labels(pack).set(loaded)
    providers.note("packs", pack, "ok" if loaded else "not_loaded")


def note_call(pack: str, outcome: str) -> None:
    CALLS.labels(pack, outcome).inc()
    providers.note("packs", pack, outcome)


def observe(event: Envelope) -> None:
    if isinstance(read := event.data, QuoteRead):
        QUOTES.labels("read" if read.quote else "unknown" if read.is_unknown else "failed").inc()
