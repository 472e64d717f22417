"""Two invented people, and the stand-ins that a stack of theirs talks to."""

from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

from tests.e2e.conftest import ANY_HOUR
from tests.support.markets import FakeMarkets
from tests.support.mirofish import FakeMiroFish
from tests.support.models import FakeModels
from tests.support.searches import FakeInternet

SECRET_KEY = "the key of the recordings, which guards nothing"


@dataclass(frozen=True)
class Persona:
    """Each text of theirs holds one of two words that occur nowhere else."""

    name: str
    lasting: str
    """In what is kept until they remove it: documents, notes, sources, mutes."""
    passing: str
    """In what retention deletes."""
    ticker: str


ERASED = Persona("marisol", lasting="Quillfeather", passing="Zemblan", ticker="QLFT")
AGED = Persona("tobiah", lasting="Wrenhollow", passing="Ostrovar", ticker="WRNH")
PERSONAS = (ERASED, AGED)


@contextmanager
def stand_ins():
    with (
        FakeModels() as models,
        FakeMarkets() as markets,
        FakeMiroFish() as mirofish,
        FakeInternet() as internet,
    ):
        env = ANY_HOUR | models.env | markets.env | mirofish.env | internet.environment
        env |= {"CROSSPOLL_SECRET_KEY": SECRET_KEY}
        yield SimpleNamespace(models=models, markets=markets, internet=internet, env=env)
