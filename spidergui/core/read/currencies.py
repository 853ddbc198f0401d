"""The signs and codes that mark a number as money."""

import re

_CODES = (  # no-tr
    "USD EUR GBP CNY RMB JPY INR HKD AUD CAD CHF NZD SGD TWD KRW SEK NOK DKK PLN CZK HUF RON RUB UAH TRY BRL MXN ARS "
    "CLP COP ZAR NGN KES AED SAR ILS THB IDR MYR PHP VND PKR BDT Rs Rp RM TL kr zł Kč Ft lei руб грн"
)
CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[€£¥₠-₿฿]|(?:{'|'.join(_CODES.split())})(?![^\W\d])\.?)"
_MONEY = re.compile(rf"(?<![^\W\d]){CURRENCY}|[$€£¥₠-₿元円圆원]|ドル|달러|(?i:\b(?:euros?|dollars?|reais|rupees?)\b)")


def is_money(text: str) -> bool:
    return bool(_MONEY.search(text))
