# Lessons on lists in the saved shop pages of the data set `products`: cards, reviews and tables.
# The answers are model-labelled XPath.

elkor-parameters:
  site: products
  files:
  - pages/04ba14498f10.html.gz
  - pages/89d10150b9d1.html.gz
  xpath:
    rows: //section[@id="product-parameters"]/ul/li
    fields:
      name: span[1]
      value: div[1]
  types: {}
  example: 1

ikea-reviews:
  site: products
  files:
  - pages/0666abebc0d5.html.gz
  - pages/4708bedc6a2a.html.gz
  - pages/4f29e8cc0803.html.gz
  - pages/897bc5b59e37.html.gz
  - pages/bd4c84757090.html.gz
  - pages/f94bb87d396b.html.gz
  xpath:
    rows: //div[@class="range-revamp-product-reviews__review"]
    fields:
      title: span[contains(@class, "review-tit")]
      author: span[contains(@class, "review-nam")]
      text: span[contains(@class, "review-tex")]
      rating: re:replace(string(span[contains(@class, "review-rat")]), "[^0-9.]", "g", "")
  types:
    rating: number
  example: 1

i3fresh-recommended:
  site: products
  files:
  - pages/09b6ff551aa9.html.gz
  xpath:
    rows: //div[contains(@class, "avivid_item_pc_other")]
    fields:
      name: .//div[contains(concat(" ", @class, " "), " avivid_pc_item_title ")]
      price: re:replace(string(.//div[contains(concat(" ", @class, " "), " avivid_sale_price ")]), "[^0-9.]", "g", "")
      old_price: re:replace(string(.//div[contains(concat(" ", @class, " "), " avivid_price ")]), "[^0-9.]", "g", "")
  types:
    price: number
    old_price: number
  example: 1

paris-related:
  site: products
  files:
  - pages/0bf9a333844e.html.gz
  - pages/8cb33a3e85d7.html.gz
  xpath:
    rows: //ul[@id="horizontal-carousel"]/li
    fields:
      name: .//h4
      price: re:replace(string(.//div[contains(concat(" ", @class, " "), " price ")]/div[1]), "[^0-9]", "g", "")
      normal_price: re:replace(string(.//small[normalize-space()="Normal:"]/following-sibling::span), "[^0-9]", "g", "")
      link: .//a[h4]/@href
  types:
    price: number
    normal_price: number
    link: url
  example: 1

almedina-related:
  site: products
  files:
  - pages/16606e09f7ec.html.gz
  - pages/91f0a111a06e.html.gz
  xpath:
    rows: //div[contains(concat(" ", @class, " "), " product-slider-item ")]
    fields:
      title: .//p[contains(concat(" ", @class, " "), " prod-name ")]
      price: translate(re:replace(string(.//span[@class="special-price"]//span[@class="price"]), "[^0-9,]|,-", "g", ""), ",", ".")
      old_price: translate(re:replace(string(.//span[@class="old-price"]//span[@class="price"]), "[^0-9,]|,-", "g", ""), ",", ".")
      link: .//div[@class="listing-img"]/a/@href
  types:
    price: number
    old_price: number
    link: url
  example: 1

spartoo-related:
  site: products
  files:
  - pages/1a9172cfeef9.html.gz
  - pages/b1ba7e152282.html.gz
  xpath:
    rows: //div[@class="home_carousel"]/div[@class="carousel"]/div
    fields:
      brand: a[contains(concat(" ", @class, " "), " carousel_info ")][1]
      name: a[contains(concat(" ", @class, " "), " carousel_info ")][2]
      price: translate(re:replace(string(a[contains(concat(" ", @class, " "), " prix ")]/text()[normalize-space()][last()]), "[^0-9,]|,-", "g", ""), ",", ".")
      link: a[1]/@href
  types:
    price: number
    link: url
  example: 1

laendleanzeiger-related:
  site: products
  files:
  - pages/2342b61d6831.html.gz
  - pages/98c23afb105e.html.gz
  xpath:
    rows: //div[@id="RelatedAdsList"]/ul/li
    fields:
      title: .//h2
      price: translate(re:replace(string(div[contains(concat(" ", @class, " "), " n3 ")]/p), "[^0-9,]|,-", "g", ""), ",", ".")
      town: .//span[@class="locality"]
      link: .//a[h2]/@href
  types:
    price: number
    link: url
  example: 1

nay-parameters:
  site: products
  files:
  - pages/2b9b46483ad6.html.gz
  - pages/ccbaa81cc89e.html.gz
  xpath:
    rows: //div[contains(@class, "param-group")]//tr
    fields:
      name: th/text()[normalize-space()]
      value: td
  types: {}
  example: 1

namshi-related:
  site: products
  files:
  - pages/2c08ee46ba20.html.gz
  - pages/5dc513be8976.html.gz
  xpath:
    rows: //div[contains(concat(" ", @class, " "), " recos-product ")]
    fields:
      brand: .//h3
      name: .//h4
      price: re:replace(string(substring-before(normalize-space(.//span[@class="price-regular"]), " ")), "[^0-9.]", "g", "")
      link: a/@href
  types:
    price: number
    link: url
  example: 1

liveauctioneers-lots:
  site: products
  files:
  - pages/3126dc6880ce.html.gz
  - pages/9d939d48bcf7.html.gz
  xpath:
    rows: //div[contains(concat(" ", @class, " "), " item-card___2GTKi ")]
    fields:
      title: .//div[contains(concat(" ", @class, " "), " item-title-container___eiZV6 ")]/a
      bid: translate(.//span[contains(concat(" ", @class, " "), " item-current-bid___fFEpc ")], '$,', '')
      link: .//div[contains(concat(" ", @class, " "), " item-title-container___eiZV6 ")]/a/@href
  types:
    bid: number
    link: url
  example: 1

eklinika-offers:
  site: products
  files:
  - pages/36dbaefc4b2a.html.gz
  xpath:
    rows: //figure[.//span[@class="ek-item-price-new"]]
    fields:
      title: .//span[@class="ek-item-title"]
      provider: .//span[@class="ek-item-loc"]
      price: translate(re:replace(string(.//span[@class="ek-item-price-new"]), "[^0-9,]|,-", "g", ""), ",", ".")
      old_price: translate(re:replace(string(.//span[@class="ek-item-price-old"]), "[^0-9,]|,-", "g", ""), ",", ".")
  types:
    price: number
    old_price: number
  example: 1

kiabi-reviews:
  site: products
  files:
  - pages/3ae14333546c.html.gz
  - pages/6299847d2ab9.html.gz
  xpath:
    rows: //ol[contains(concat(" ", @class, " "), " bv-content-list-reviews ")]/li[contains(concat(" ", @class, " "), " bv-content-item ")]
    fields:
      author: (.//span[@class="bv-author"])[1]
      title: .//h3[contains(concat(" ", @class, " "), " bv-content-title ")]
      text: (.//div[@class="bv-content-summary-body-text"])[1]
      rating: re:replace(string(substring-before(.//span[contains(concat(" ", @class, " "), " bv-content-rating ")]//span[@class="bv-off-screen"], " sur")), "[^0-9.]", "g", "")
  types:
    rating: number
  example: 1

k-rauta-specifications:
  site: products
  files:
  - pages/42b022ac447f.html.gz
  - pages/b11bf69050d3.html.gz
  xpath:
    rows: //table[@class="info-table"]//tr[td[2]]
    fields:
      name: td[1]
      value: td[2]
  types: {}
  example: 1

1k-price-history:
  site: products
  files:
  - pages/572368ce4f3c.html.gz
  - pages/f86ea57a5481.html.gz
  xpath:
    rows: //table[contains(concat(" ", @class, " "), " price-changes__tbl ")]//tr[td]
    fields:
      month: th
      price: translate(re:replace(string(td[1]), "[^0-9,]|,-", "g", ""), ",", ".")
  types:
    price: number
  example: 1

mechta-similar:
  site: products
  files:
  - pages/5d84948aea2d.html.gz
  - pages/a8a8fc6a3138.html.gz
  xpath:
    rows: //div[contains(concat(" ", @class, " "), " aa_vert_item ")]
    fields:
      name: .//div[@class="aa_vert_name"]/a
      price: re:replace(string(.//div[@class="aa_vert_prices"]/span), "[^0-9]", "g", "")
      old_price: re:replace(string(.//div[@class="aa_vert_prices"]/s), "[^0-9]", "g", "")
      link: .//div[@class="aa_vert_name"]/a/@href
  types:
    price: number
    old_price: number
    link: url
  example: 3

tmon-deals:
  site: products
  files:
  - pages/8830b60f1223.html.gz
  - pages/fb989c442669.html.gz
  xpath:
    rows: //ul[@class="deal-list"]/li
    fields:
      title: .//h1
      price: re:replace(string(.//section[@class="price_selling"]/span[1]), "[^0-9]", "g", "")
      link: a/@href
  types:
    price: number
    link: url
  example: 1

bestseller-related:
  site: products
  files:
  - pages/b331d4765053.html.gz
  - pages/e3c3d4d8f7f3.html.gz
  xpath:
    rows: //li[contains(concat(" ", @class, " "), " showcase__item ")]
    fields:
      name: .//header[contains(concat(" ", @class, " "), " product-tile__name ")]/a
      brand: .//p[contains(concat(" ", @class, " "), " product-tile__brand ")]
      price: translate(re:replace(string(.//p[contains(concat(" ", @class, " "), " product-tile__price ")]/em), "[^0-9,]|,-", "g", ""), ",", ".")
      link: .//header[contains(concat(" ", @class, " "), " product-tile__name ")]/a/@href
  types:
    price: number
    link: url
  example: 1

alibaba-recommended:
  site: products
  files:
  - pages/d8830de9c46d.html.gz
  xpath:
    rows: //div[contains(concat(" ", @class, " "), " next-slick-slide ")][.//div[contains(concat(" ", @class, " "), " recommend-card-title ")]]
    fields:
      name: .//div[contains(concat(" ", @class, " "), " recommend-card-title ")]
      price: .//div[@class="recommend-price"]
      minimum_order: substring-before(.//div[@class="recommend-moq"], "(MOQ)")
      link: .//a[div[contains(concat(" ", @class, " "), " recommend-card-title ")]]/@href
  types:
    link: url
  example: 1

ebay-feedback:
  site: products
  files:
  - pages/ccc114af83c7.html.gz
  xpath:
    rows: //li[contains(concat(" ", @class, " "), " byrfdbk_modal_btm_li ")]
    fields:
      comment: div[@class="byrfdbk_modal_btm_rgt"]
      when: .//div[@class="byrfdbk_modal_dt"]
  types: {}
  example: 1
