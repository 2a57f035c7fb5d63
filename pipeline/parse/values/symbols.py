"""How currencies are written."""


def _table(text: str) -> dict[str, tuple[str, ...]]:
    """From entries `CODES: spellings` to the codes that each spelling can mean."""
    entries = (entry.split(":") for entry in text.replace("\n", ";").split(";") if entry.strip())
    return {sign: tuple(codes.split()) for codes, signs in entries for sign in signs.split()}


# The locale chooses among several codes. Failing that the first holds, unless it is "?".
SIGNS = _table("""
USD CAD AUD NZD SGD HKD MXN ARS CLP COP UYU TWD DOP BSD BBD BZD FJD JMD NAD TTD XCD: $
GBP EGP GIP FKP SHP LBP SYP SDG SSP: £ ₤
JPY CNY: ¥
CNY TWD HKD: 元 圆 圓
? SEK NOK DKK ISK: kr Kr KR
? INR PKR LKR NPR MUR SCR: Rs RS rs ₨
? CHF XOF XAF XPF: Fr fr ₣
? ALL MDL RON HNL: L
? BYN ETB: Br
? SAR IRR QAR OMR YER: ﷼ ريال ریال
? AED MAD: Dh Dhs DH درهم
? BOB VES: Bs
CAD NIO: C$
RUB BYN: руб Руб РУБ р Р
RON MDL: lei Lei LEI
USD: US$ U$S U$ $US ¢; CAD: CA$ CAN$ CAD$ CDN$ $CA; AUD: A$ AU$ AUD$ $AU; NZD: NZ$ $NZ
HKD: HK$; SGD: S$ SG$; MXN: MX$ Mex$; TWD: NT$; BRL: R$; DOP: RD$; UYU: $U; JMD: J$; TTD: TT$
BZD: BZ$; MOP: MOP$; XCD: EC$; NAD: N$; CLP: CLP$; COP: COL$; ARS: AR$; EGP: E£ ج.م جنيه
EUR: €; JPY: 円 JP¥; CNY: CN¥ RMB 人民币; KRW: ₩ 원; INR: ₹ र रु; RUB: ₽; BYN: б.р
UAH: ₴ грн Грн; UGX: USh
PLN: zł Zł ZŁ zl; CZK: Kč KČ kč Kc; HUF: Ft; BGN: лв; TRY: ₺ TL; ILS: ₪ ש״ח ש"ח NIS
CHF: SFr sFr; DKK: Dkr; SEK: Skr; NOK: Nkr; HRK: kn Kn; RSD: дин din; MKD: ден; BAM: KM
THB: ฿ บาท; VND: ₫ đ Đ VNĐ vnđ; IDR: Rp; MYR: RM; PHP: ₱; BDT: ৳ Tk; KHR: ៛; LAK: ₭; MNT: ₮
KZT: ₸ тг тенге; GEL: ₾ ლ; AMD: ֏; AZN: ₼; AFN: ؋; NGN: ₦; GHS: ₵ GH₵; KES: KSh Ksh; TZS: TSh
ZAR: R; ALL: Lek Lekë; CRC: ₡; PYG: ₲ Gs; PEN: S/; PAB: B/; GTQ: Q; XAF: FCFA; XOF: CFA
AED: د.إ; SAR: ر.س SR; QAR: ر.ق QR; MAD: د.م; DZD: د.ج دج; IQD: د.ع
KWD: KD د.ك; BHD: BD د.ب; OMR: ر.ع; JOD: JD د.أ د.ا; TND: DT د.ت; LYD: LD ل.د
?: تومان
""")

# Matched in any case.
NAMES = _table("""
EUR: euro euros eur евро; USD: usd; GBP: gbp sterling; PLN: pln złotych; CHF: chf; CZK: czk
SEK: sek; NOK: nok; DKK: dkk; HUF: huf forint; JPY: jpy yen; CNY: cny yuan; THB: baht
RUB: рублей рубля рубль; UAH: гривень; INR: inr; NZD: nzd; AUD: aud; VND: vnd
? SEK NOK DKK ISK: kronor kroner
""") | dict.fromkeys(("dollar", "dollars"), SIGNS["$"])

COMMON_CODES = frozenset(code for codes in SIGNS.values() for code in codes) - {"?"}

# Prices in these have three decimals.
THOUSANDTHS = frozenset({"BHD", "JOD", "KWD", "LYD", "OMR", "TND"})

# Fuel, parts and shares are quoted to a thousandth of these, after this decimal mark.
FINELY_QUOTED = dict.fromkeys(("USD", "CAD", "AUD", "NZD", "SGD", "GBP", "CHF"), ".") | {
    "EUR": ",",
    "BRL": ",",
}
