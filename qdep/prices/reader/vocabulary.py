"""What vendors call things. A new vendor or language is a few more words here."""

import re
import unicodedata
from functools import lru_cache


def tidy(cell: str) -> str:
    """Return the text as it looks: one form of each letter and digit, and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", cell).split())


def fold(name: str) -> str:
    """Return the form in which two asset names count as the same."""
    return tidy(name).casefold()


@lru_cache(maxsize=4096)
def _keyword(label: str) -> str:
    """Reduce a label such as ``4. Close (USD)`` or ``<CLOSE>`` to ``close``."""
    bare = re.sub(r"^\d[a-z]?\. |\(.*\)|\[.*\]", "", fold(label.upper()))  # upper dots Turkish i
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare)))


def _meanings(words: dict[str, str]) -> dict[str, str]:
    return {_keyword(word): meaning for meaning in words for word in words[meaning].split()}


_FIELDS = _meanings(
    {
        "date": """date dates day month year period time_period observation_date trade_date
            trading_date price_date as_of_date effective_date nav_date datadate caldt dlycaldt
            mthcaldt dtyyyymmdd datum data fecha tarih tanggal dato päivämäärä ngày дата
            日期 日付 日付け 날짜 일자""",
        "time": """time datetime timestamp unix unix_timestamp epoch open_time time_open
            window_start snapped_at gmt_time local_time zeit uhrzeit czas heure hora время 时间""",
        "ticker": "ticker tickers symbol symbols tic ric ts_code símbolo symbole",
        "identifier": "permno gvkey isin cusip code",
        "name": "name asset instrument security stock key",
        "adjusted close": """adj_close adjusted_close close_adj close_adjusted adjusted
            adj_price adjusted_price adj_schluss schluss_adj bereinigter_schlusskurs clôture_ajustée
            cours_de_clôture_ajusté cierre_ajustado chiusura_aggiustata fechamento_ajustado
            調整後終値""",
        "close": """close close_last closing close_price closing_price px_last prc dlyprc mthprc
            prccd prccm schluss schlusskurs zamknięcie clôture cierre chiusura fechamento
            slotkoers kapaniş закрытие 收盘 收盘价 收盤 收市 終値 종가""",
        "last": """last last_price latest settle settlement zuletzt letzter dernier último ultimo
            ostatnio laatste senaste şimdi terakhir""",
        "price": """price price_usd nav value obs_value kurs preis prix cours precio prezzo preço
            cena цена""",
        "open": """open open_price eröffn eröffnung erster otwarcie ouv ouverture apertura
            abertura açiliş откр 开盘 开盘价 開市 始値 시가""",
        "high": """high high_price hoch najwyższy max plus_haut máximo máxima massimo yüksek
            макс 高 最高 最高价 高値 고가""",
        "low": """low low_price tief najniższy min plus_bas mínimo mínima minimo düşük мин 低
            最低 最低价 安値 저가""",
        "volume": "volume vol total_volume volumen wolumen umsatz объём 交易量 出来高 거래량",
        "change": "change chg var ret return",
        "market cap": "market_cap",
    }
)
# Singly, or in capitals, these are tickers.
INITIALS = {"t": "time", "o": "open", "h": "high", "l": "low", "c": "close", "v": "volume"}
# In the order of preference.
PRICE_FIELDS = ("adjusted close", "close", "last", "price")
DATE_FIELDS = ("date", "time")
TICKER_FIELDS = ("ticker", "identifier", "name")

_MONTHS = _meanings(
    {
        "Jan": "jan january januar jän jänner janv janvier ene enero gen gennaio janeiro sty янв",
        "Feb": "feb february februar fév févr février febrero febbraio fevereiro lut фев февр",
        "Mar": "mar march mär märz mrz mars marzo março mrt мар март",
        "Apr": "apr april avr avril abr abril aprile kwi апр",
        "May": "may mai mayo mag maggio maio mei maj май мая",
        "Jun": "jun june juni juin junio giu giugno junho cze июн июнь",
        "Jul": "jul july juli juil juillet julio lug luglio julho lip июл июль",
        "Aug": "aug august août ago agosto sie авг",
        "Sep": "sep sept september septembre septiembre set settembre setembro wrz сен сент",
        "Oct": "oct october okt oktober octobre octubre ott ottobre out outubro paź окт",
        "Nov": "nov november novembre noviembre novembro lis ноя нояб",
        "Dec": "dec december dez dezember décembre dic diciembre dicembre dezembro gru дек",
        "": "mon monday tue tuesday wed wednesday thu thursday fri friday sat saturday sun sunday",
    }
)

_BLANKS = ("", ".", "..", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "#N/A N/A")
_ABSENT = ("NA", "N/A", "#N/A", "#NV", "n.a.", "<NA>", "NaN", "ND", "N/D", "Null", "None")
MISSING = {case(code) for code in _BLANKS + _ABSENT for case in (str, str.lower, str.upper)}
UNSAVED = "formula without a saved value"
# What vendors put beside bars, and nobody would take for an asset.
ASIDES = re.compile(r"(?i)dividends?|stock splits|capital gains|vwap|open ?int.*|column \d+|\W+")
SUMMARY_ROW = re.compile(r"(grand )?total|sum|gesamt|average|mean|median|count|m(in|ax)|.*:$", re.I)


def field_of(label: str) -> str | None:
    """Return what a column label means, such as ``"close"`` for ``Zamkniecie``."""
    return _FIELDS.get(_keyword(label))


def english_months(stamp: str) -> str:
    """Spell month names as ``%b`` reads them, and drop the name of the weekday."""
    words = r"[^\W\d_]{3,}\.?"
    return re.sub(words, lambda word: _MONTHS.get(_keyword(word[0]), word[0]), stamp).strip(", ")
