# Lessons on the saved pages of 25 listing sites, for fields that their own cases leave out.
# The answers are model-labelled XPath.
amazon-search-list-prices:
  site: lessons/amazon-search
  xpath:
    rows: //div[@data-component-type='s-search-result']
    fields:
      name: .//h2
      list_price: re:replace(string(.//span[contains(@class, 'a-text-price')]/span[1]), '[^0-9.]', 'g', '')
      image: .//*[@data-cy='image-container']//img/@src
  types:
    image: url
    list_price: number
  example: 3
amazon-search-links:
  site: lessons/amazon-search
  xpath:
    rows: //div[@data-component-type='s-search-result']
    fields:
      name: .//h2
      url: .//a[h2]/@href
  types:
    url: url
  example: 4
arcacenter-former-prices:
  site: lessons/arcacenter
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' item ')][.//h2[contains(concat(' ', normalize-space(@class), ' '), ' product-name ')]]
    fields:
      name: .//h2
      former_price: translate(re:replace(string(.//*[@class='old-price']/*[@class='price']), '[^0-9,]', 'g', ''), ',', '.')
      url: .//h2/a/@href
      image: .//img/@src
  types:
    url: url
    image: url
    former_price: number
  example: 8
autoevolution-logos:
  site: lessons/autoevolution
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' carman ')]
    fields:
      brand: .//h5
      url: .//h5/a/@href
      logo: .//img/@src
  types:
    url: url
    logo: url
  example: 3
baldur-garten-links:
  site: lessons/baldur-garten
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' teaserMain ')][.//*[contains(concat(' ', normalize-space(@class), ' '), ' productHeadline ')]]
    fields:
      name: .//*[@class='productHeadline']
      url: .//*[@class='productHeadline']/a/@href
      image: .//img/@src
      delivery: .//*[@class='deliveryNote']
  types:
    url: url
    image: url
  example: 2
baldur-garten-former-prices:
  site: lessons/baldur-garten
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' teaserMain ')][.//*[contains(concat(' ', normalize-space(@class), ' '), ' productHeadline ')]]
    fields:
      name: .//*[@class='productHeadline']
      former_price: re:replace(string(.//*[@class='oldPrice']), '[^0-9.]', 'g', '')
  types:
    former_price: number
  example: 5
cta-board-documents:
  site: lessons/cta-board
  xpath:
    rows: //table[.//a[@id='CT_Main_0_cache_lnkSortDate']]//tr[td]
    fields:
      name: td[3]
      location: td[4]
      notice: td[5]//a[normalize-space() = 'Meeting Notice']/@href
      agenda: td[5]//a[normalize-space() = 'Agenda']/@href
  types:
    notice: url
    agenda: url
  example: 2
cta-board-minutes:
  site: lessons/cta-board
  xpath:
    rows: //table[.//a[@id='CT_Main_0_cache_lnkSortDate']]//tr[td]
    fields:
      name: td[3]
      minutes: td[5]//a[normalize-space() = 'Minutes']/@href
  types:
    minutes: url
  example: 10
debijenkorf-links:
  site: lessons/debijenkorf
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' dbk-productlist-thumbnail ')]
    fields:
      name: .//h3[@itemprop='name']/a/text()[normalize-space()]
      url: .//h3[@itemprop='name']/a/@href
      image: .//img[@itemprop='image']/@src
  types:
    url: url
    image: url
  example: 2
disfracesjarana-links:
  site: lessons/disfracesjarana
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' prod-row ')]
    fields:
      name: .//div[@class='Title']/a
      url: .//div[@class='Title']/a/@href
      image: .//div[@class='front']/img/@src
  types:
    url: url
    image: url
  example: 3
grosbill-stock:
  site: lessons/grosbill
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' grb__liste-produit__liste__produit ')]
    fields:
      name: .//span[contains(@class, '__libelle_produit')]
      category: .//span[contains(@class, 'title-cat')]
      reference: .//p[contains(@class, 'reference-container')]/span[1]
      availability: .//div[@class='grb__liste-produit__disponibilite']/span
  example: 2
grosbill-pictures:
  site: lessons/grosbill
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' grb__liste-produit__liste__produit ')]
    fields:
      name: .//span[contains(@class, '__libelle_produit')]
      image: div[contains(@class, '__image')]/a/img/@src
  types:
    image: url
  example: 3
icelandair-news-links:
  site: lessons/icelandair-news
  xpath:
    rows: //article[contains(concat(' ', normalize-space(@class), ' '), ' packages ')]
    fields:
      title: .//h2
      url: .//h2/a/@href
      image: .//div[@class='image']//img/@src
  types:
    url: url
    image: url
  example: 2
il-commerce-links:
  site: lessons/il-commerce
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' soi-icc-card-list-item ')]
    fields:
      title: .//h2
      url: .//a[h2]/@href
  types:
    url: url
  example: 3
infor-ingen-former-prices:
  site: lessons/infor-ingen
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' product-block ')][.//div[contains(concat(' ', normalize-space(@class), ' '), ' description ')]]
    fields:
      name: .//div[@class='name']/a
      former_price: re:replace(string(.//*[@class='price-old']), '[^0-9]', 'g', '')
      url: .//div[@class='name']/a/@href
      image: .//img/@src
  types:
    url: url
    image: url
    former_price: number
  example: 2
ldlc-links:
  site: lessons/ldlc
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' pdt-item ')]
    fields:
      name: .//h3
      url: .//h3/a/@href
      image: .//div[@class='pic']//img/@src
  types:
    url: url
    image: url
  example: 3
ldlc-reviews:
  site: lessons/ldlc
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' pdt-item ')]
    fields:
      name: .//h3
      reviews: re:replace(string(.//div[@class='ratingClient']), '[^0-9]', 'g', '')
      availability: .//div[contains(@class, ' stock-')]
  types:
    reviews: number
  example: 4
metra-board-documents:
  site: lessons/metra-board
  xpath:
    rows: //tr[contains(concat(' ', normalize-space(@class), ' '), ' listingRow ')]
    fields:
      name: td[1]
      duration: td[3]
      agenda: td[4]/a/@href
      minutes: td[5]//a/@href
  types:
    agenda: url
    minutes: url
  example: 14
michelson-pictures:
  site: lessons/michelson
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' item ')][div[contains(concat(' ', normalize-space(@class), ' '), ' product-wrap ')]]
    fields:
      name: .//h3
      image: .//img/@src
  types:
    image: url
  example: 2
microcenter-reviews:
  site: lessons/microcenter
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' product_wrapper ')]
    fields:
      name: .//div[@class='h2']/a
      rating: .//div[@class='bv_averageRating_component_container']
      reviews: re:replace(string(.//div[@class='bv_numReviews_component_container']), '[^0-9]', 'g', '')
      former_price: re:replace(string(.//strike), '[^0-9.]', 'g', '')
  types:
    rating: number
    reviews: number
    former_price: number
  example: 3
microcenter-links:
  site: lessons/microcenter
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' product_wrapper ')]
    fields:
      name: .//div[@class='h2']/a
      url: .//div[@class='h2']/a/@href
      image: .//img[@class='SearchResultProductImage']/@src
  types:
    url: url
    image: url
  example: 2
mypapershop-links:
  site: lessons/mypapershop
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' product-wrapper ')]
    fields:
      name: .//a[@class='product-image-link']
      url: .//a[@class='product-image-link']/@href
      image: .//div[@class='ctgy-product-image']//img/@src
  types:
    url: url
    image: url
  example: 3
nostalgie-pictures:
  site: lessons/nostalgie
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' item ')][div[contains(concat(' ', normalize-space(@class), ' '), ' default-info ')]]
    fields:
      name: .//h2
      image: .//a[@class='product-image']/img/@src
      availability: .//p[contains(@class, 'availability')]//strong
  types:
    image: url
  example: 2
nycgovparks-summaries:
  site: lessons/nycgovparks
  xpath:
    rows: //div[@itemtype='http://schema.org/Event']
    fields:
      title: .//h3
      end_time: .//p/strong[2]
      summary: .//*[@itemprop='description']
  example: 2
pccomponentes-reviews:
  site: lessons/pccomponentes
  xpath:
    rows: //a[@data-product-id][.//h3]
    fields:
      name: .//h3
      rating: translate(substring-before(.//div[contains(@class, 'rating-container')]//span[contains(., '/5')], '/'), ',', '.')
      reviews: re:replace(string(.//div[contains(@class, 'rating-container')]//span[contains(., 'avis')]), '[^0-9]', 'g', '')
      image: .//img/@src
  types:
    image: url
    rating: number
    reviews: number
  example: 12
pccomponentes-sellers:
  site: lessons/pccomponentes
  xpath:
    rows: //a[@data-product-id][.//h3]
    fields:
      name: .//h3
      seller: .//span[contains(@class, 'captionBold')]
      former_price: translate(re:replace(string(.//*[@data-e2e='crossedPrice']), '[^0-9,]', 'g', ''), ',', '.')
  types:
    former_price: number
  example: 17
pokemon-card-news-links:
  site: lessons/pokemon-card-news
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' List_item ')][.//*[contains(concat(' ', normalize-space(@class), ' '), ' Date ')]]
    fields:
      title: .//div[@class='List_body']/text()[normalize-space()]
      url: a/@href
      image: .//img/@data-src
  types:
    url: url
    image: url
  example: 2
rc-race-shop-codes:
  site: lessons/rc-race-shop
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' bl-wrap ')]
    fields:
      name: .//*[@itemprop='name']
      brand: .//*[@itemprop='brand']
      sku: substring-after(.//p[@class='bl-desc-info']/text()[contains(., 'Art-Nr.:')], ':')
      ean: 'substring-before(substring-after(normalize-space(.//p[@class=''bl-desc-info'']), ''EAN: ''), '' '')'
  example: 3
rc-race-shop-availability:
  site: lessons/rc-race-shop
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' bl-wrap ')]
    fields:
      name: .//*[@itemprop='name']
      url: .//a[@class='bl-med']/@href
      image: .//img[@itemprop='image']/@src
      availability: .//p[@class='bl-desc-info']/img/following-sibling::text()[normalize-space()]
  types:
    url: url
    image: url
  example: 2
rta-past-documents:
  site: lessons/rta-past
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' row ')][div/span[contains(concat(' ', normalize-space(@class), ' '), ' committee ')]]
    fields:
      meeting: .//span[@class='committee']
      agenda: .//a[contains(@href, 'AgendaViewer')]/@href
      minutes: .//a[contains(@href, 'MinutesViewer')]/@href
  types:
    agenda: url
    minutes: url
  example: 3
rueducommerce-reviews:
  site: lessons/rueducommerce
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' pdt-item ')]
    fields:
      name: .//h3
      former_price: translate(re:replace(string(.//div[@class='old-price']), '[^0-9,]', 'g', ''), ',', '.')
      reviews: re:replace(string(.//*[@class='ratingClient__number']), '[^0-9]', 'g', '')
  types:
    former_price: number
    reviews: number
  example: 4
rueducommerce-links:
  site: lessons/rueducommerce
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' pdt-item ')]
    fields:
      name: .//h3
      url: .//a[h3]/@href
      image: .//div[contains(@class, 'pic')]//img/@src
  types:
    url: url
    image: url
  example: 2
taylormorris-pictures:
  site: lessons/taylormorris
  xpath:
    rows: //div[contains(concat(' ', normalize-space(@class), ' '), ' item ')][h3[contains(concat(' ', normalize-space(@class), ' '), ' product-name ')]]
    fields:
      name: .//h3
      image: .//div[contains(@class, 'front')]/img/@src
  types:
    image: url
  example: 2
washington-events-addresses:
  site: lessons/washington-events
  xpath:
    rows: //li[contains(concat(' ', normalize-space(@class), ' '), ' event-grid ')]
    fields:
      title: .//div[@class='event-grid-name']
      address: .//span[@class='address']
      neighborhood: .//span[@class='event-grid-neighborhood']
      url: .//div[@class='event-grid-name']/a/@href
  types:
    url: url
  example: 2
