"""Invented prices under headers that are easily mistaken for others."""

import pytest

import qdep as qd

pytestmark = pytest.mark.filterwarnings("ignore:.*left out")

MS = 1_600_041_600_000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Datum,Hoch,Schluss,Adj. Schluss\n2020-09-14,3,2.5,1.5\n", {"file": 1.5}),
        (f"v,vw,o,c,h,l,t,n\n1200,1.4,1.2,1.5,1.6,1.1,{MS},7\n", {"file": 1.5}),
        ("t,o,h,l,c,v\n2020-09-14T04:00:00Z,1.2,1.6,1.1,1.5,900\n", {"file": 1.5}),
        (f"ticker,volume,close,window_start\nA,900,1.5,{MS}000000\n", {"A": 1.5}),
        ("Time,Open,High,Low,Latest\n09/14/2020,1.2,1.6,1.1,1.5\n", {"file": 1.5}),
        ("Date,O,H,L,C\n2020-09-14,1.5,2,3,4\n", {"O": 1.5, "H": 2, "L": 3, "C": 4}),
        (
            ",A Index,B Comdty\n,Last Price,Last Price\nDates,PX_LAST,PX_LAST\n2020-09-14,1.5,2\n",
            {"A Index": 1.5, "B Comdty": 2},
        ),
    ],
)
def test_headers(tmp_path, text, expected):
    (tmp_path / "file.csv").write_text(text)
    assert qd.read_prices(tmp_path / "file.csv").loc["2020-09-14"].to_dict() == expected


def test_a_stated_epoch_goes_to_the_column_that_looks_like_one(tmp_path):
    (tmp_path / "file.csv").write_text(f"size,when,close\n1200,{MS},1.5\n")
    prices = qd.read_prices(tmp_path / "file.csv", date_format="epoch_ms")
    assert prices.loc["2020-09-14", "file"] == 1.5
