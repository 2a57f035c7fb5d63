# The European Central Bank's reference rates: how much of each currency one euro buys.
# For a comparison's `rates: {spec: ecb}`. The comparison keeps it up to date, enabled or not.
enabled: false
permission:
  checked: 2026-12-25
  note: The ECB publishes this file for programs to read.
fetch:
  start: https://www.ecb.europa.eu/stats/eurofxref/eurofxref-daily.xml
extract:
  rows: {xpath: "//*[@currency]"}
  fields:
    currency: {xpath: "@currency"}
    rate: {xpath: "@rate", as: number}
    date: {xpath: "../@time", as: date}
  key: currency
  locale: en_US  # 1.125 is not over a thousand
  schema:
    required: [currency, rate, date]
    properties:
      rate: {exclusiveMinimum: 0}
drift:
  numeric: [rate]
  constant: [date]
deliver: {to: out/ecb.csv}
