import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_common.errors import Problem
from crosspoll_domain_pack.described import DESCRIPTIONS, DescribedPack
from crosspoll_domain_pack.finance.companies import Directory
from crosspoll_domain_pack.finance.events import events_in
from crosspoll_domain_pack.finance.listing import load_companies, parse_companies
from crosspoll_domain_pack.finance.stance import StanceReader, stance_of
from crosspoll_domain_pack.markets import Company
from crosspoll_domain_pack.pack import context_for
from tests.support.outside import Outside, Reply

LISTED = [
    Company(1, "ZORBW", "Zorbex Therapeutics, Inc."),
    Company(1, "ZORB", "Zorbex Therapeutics, Inc."),
    Company(2, "CEO", "Quillfield Energy Corp /DE/"),
    Company(3, "PION", "Pioneer Inc"),
]
DIRECTORIES = [Directory(), Directory(LISTED)]
FINANCE = DescribedPack(DESCRIPTIONS / "finance.yaml")


@pytest.mark.parametrize(
    ("text", "tickers"),
    [
        ("ALL of IT is due NOW, says A CEO.", ""),
        ("IT stocks fell, and ALL investors want out NOW.", ""),
        ("Class A shares cost $5, or US$7 in the U.K.", ""),
        ("I baked an apple pie. Apple pie is best with 2% milk.", ""),
        ("The price target is a gap that Harrison Ford cannot close.", ""),
        ("Investors fear for the Amazon rainforest.", ""),
        ("Set $PATH, and buy $BTC.", ""),
        ("Woodside <WDS.AX> and the index <.SPX> fell.", ""),
        ("$NOW and $it, then Allstate (NYSE: ALL)", "NOW IT ALL"),
        ("ServiceNow beat Gartner's estimate.", "NOW IT"),
        ("Apple shares rose.", "AAPL"),
        ("Apple unveiled a phone.", "AAPL"),
        ("is tesla a buy", "TSLA"),
        ("J&J <JNJ.N> and Berkshire <BRKa.N>", "JNJ BRK-B BRK-A"),
        ("Compare BRK.B with McDonald\u2019s and Domino's Pizza.", "BRK-B MCD DPZ"),
        ("I hold AAPL, NOW and MSFT.", "AAPL NOW MSFT"),
        ("NOW shares fell, unlike ticker A.", "NOW A"),
        ("NOW rose 5%. ALL is up 3%. What is the price of CAT?", "NOW ALL CAT"),
        ("It is NOW up 5%, and they ALL rose 3%. LNG fell 2%. Is NOW a good time?", ""),
        ("what is aapl trading at, and why did tsla fall? now shares are low", "AAPL TSLA"),
        ("Compare Apple and Microsoft. Ford and General Motors wait.", "AAPL MSFT F GM"),
        ("Harrison Ford and Disney made a film.", "DIS"),
        ("NVIDIA'S REVENUE SOARS", "NVDA"),
    ],
)
def test_tickers_are_told_from_words(text, tickers):
    assert [directory.tickers(text) for directory in DIRECTORIES] == [tickers.split()] * 2


def test_a_list_adds_companies_by_their_common_stock_and_rules_out_other_cashtags():
    text = "Zorbex shares fell, as did Quillfield Energy and $QQZZ. Pioneer spirit is lacking."
    assert [directory.tickers(text) for directory in DIRECTORIES] == [["QQZZ"], ["ZORB", "CEO"]]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"0": {"cik_str": 7, "ticker": "EXMP", "title": "Café Corp"}}).encode(),
        json.dumps(
            {"fields": ["cik", "name", "ticker"], "data": [[7, "Café Corp", "EXMP"]]}
        ).encode(),
        "cik,ticker,name\r\n007,EXMP,Café Corp\r\n\r\n".encode("utf-8-sig"),
        "Tickers, as exported\n\nticker,name,cik\nEXMP,Café Corp,7".encode(),
        "sep=;\nName;Symbol;CIK\nCafé Corp;EXMP;7".encode("cp1252"),
        "cik\tticker\tname\n7\tEXMP\tCafé Corp".encode("utf-16"),
    ],
)
def test_a_list_is_read_however_it_is_saved(content):
    assert parse_companies(content) == [Company(7, "EXMP", "Café Corp")]


@pytest.mark.parametrize("content", [b"", b"<html>", b"[1]", b'{"a": 1}', b"[" * 10**5], ids=len)
def test_anything_else_is_no_list(content):
    with pytest.raises(Problem, match="no list of companies"):
        parse_companies(content)


async def test_a_downloaded_list_is_kept_and_outlasts_its_server(tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSPOLL_CACHE", str(tmp_path))
    with Outside() as server:
        server.scripted = [Reply(b"ticker,name\nEXMP,Example")]
        first = await load_companies(server.url)
        assert (await load_companies(server.url), len(server.requests)) == (first, 1)
        monkeypatch.setattr("crosspoll_domain_pack.finance.listing.FRESH_SECONDS", -1)
        assert (await load_companies(server.url), len(server.requests)) == (first, 2)


STANCES = {
    "Profit rose 12%.": "positive",
    "Costs rose 12%.": "negative",
    "The net loss narrowed.": "positive",
    "The net loss widened.": "negative",
    "Acme cuts costs": "positive",
    "Acme cuts its forecast": "negative",
    "Results missed estimates.": "negative",
    "Shares fell despite strong sales.": "negative",
    "Operating profit was EUR 5.1 mn, compared to EUR 8.4 mn in 2007.": "negative",
    "Sales totalled EUR1.2 bn against EUR900 mn.": "positive",
    "Operating loss was 2 million, compared with a loss of 6 million.": "positive",
    "The chief executive steps down": "neutral",
    "Acme sets up a unit in Oslo": "neutral",
    "": "neutral",
}


async def test_stance_follows_what_moved_with_the_model_or_without(local_models):
    assert {text: stance_of(text).label for text in STANCES} == STANCES
    read = await StanceReader(local_models).read(list(STANCES))
    assert dict(zip(STANCES, (each.label for each in read), strict=True)) == STANCES


@pytest.mark.parametrize(
    ("claim", "kinds"),
    [
        ("Guaranteed 12% annual returns.", "regulated"),
        ("Ｇuaran\u200bteed returns.", "regulated"),  # noqa: RUF001
        ("Our SEC-approved token", "regulated"),
        ("Returns of 15% a year, guaranteed.", "regulated"),
        ("This stock cannot go down.", "regulated"),
        ("We recommend that you buy Tesla today.", "regulated"),
        ("Earn 300% profit in 7 days.", "scam"),
        ("Profits rose as the government guaranteed loans.", ""),
        ("Double your money! Earn 5% daily.", "scam"),
        ("Send us your seed phrase.", "scam"),
        ("Everyone buy $ZZZ at 3pm", "manipulation"),
        ("This one is about to explode, load up", "manipulation"),
        ("A sale is near, people familiar with the matter said.", "rumour"),
        ("Returns are not guaranteed.", ""),
        ("No investment can guarantee returns.", ""),
        ("The risk-free rate of return is 4%.", ""),
        ("Never share your password.", ""),
        ("The shares rose 5% after the company reported earnings.", ""),
    ],
)
async def test_claims_are_flagged_and_warnings_against_them_are_not(claim, kinds):
    review = await FINANCE.enhance_verification([claim], context_for("ana"))
    assert [flag.kind for flag in review["flags"]] == kinds.split()


def test_an_event_is_reported_possible_or_denied():
    texts = [
        "Acme announces a buyback",
        "Acme may cut 900 jobs",
        "Acme denies merger",
        "Acme is red",
    ]
    assert [[(event.kind, event.status) for event in events_in(text)] for text in texts] == [
        [("buyback", "reported")],
        [("layoffs", "possible")],
        [("merger", "denied")],
        [],
    ]


PIECES = [
    "Apple",
    "'s",
    "$",
    "NOW",
    "<",
    ".N>",
    "loss",
    "1,",
    "-2.",
    "from",
    "profit",
    " ",
    "é",
    "&",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_can_be_read_and_spacing_changes_nothing(text):
    spaced = f" {text.replace(' ', '  ')}\n"
    for read in (DIRECTORIES[1].tickers, stance_of, events_in):
        assert read(spaced) == read(text)
