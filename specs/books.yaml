# Every book of books.toscrape.com, a shop that exists for practising scrapers on.
# About 1,050 requests, so 18 minutes at the default pace: doit run spec:books
enabled: false
permission:
  checked: 2026-12-25
  note: A sandbox with invented prices, whose pages say "We love being scraped!"
schedule: weekly
fetch:
  start: https://books.toscrape.com/
  next: li.next a
  follow: article.product_pod h3 a
extract:
  fields:
    upc: {label: UPC}
    title: .product_main h1
    category: ul.breadcrumb li:nth-child(3)
    price: {css: .product_main .price_color, as: money}
    currency: {css: .product_main .price_color, as: currency}
    rating:
      css: ".product_main .star-rating::attr(class)"
      re: 'star-rating (\w+)'
      map: {One: 1, Two: 2, Three: 3, Four: 4, Five: 5}
      as: integer
    availability: {label: Availability, re: '^[^(]+'}
    stock: {label: Availability, re: '(\d+) available', as: integer, default: 0}
    image: {css: "#product_gallery img::attr(src)", as: url}
    url: {page: url}
  key: upc
  locale: en_GB
  schema:
    required: [upc, title, price]
    properties:
      price: {exclusiveMinimum: 0}
drift:
  numeric: [price]
  constant: [currency, availability]
  stable: [title]
deliver: {to: out/books.csv}
