# Lessons on the saved SWDE detail pages, one row a page, for fields that their case.json lacks.
# The answers are model-labelled XPath.

swde-auto-aol-facts:
  site: lessons/swde-auto-aol
  xpath:
    rows: /html
    fields:
      invoice_price: re:replace(string(//li[@class="invoice"][contains(., "Invoice Price")]/div[@class="value"]), "[^0-9.]", "g", "")
      market_price: re:replace(string(//li[@class="invoice"][contains(., "Market Price")]/div[@class="value"]), "[^0-9.]", "g", "")
      warranty: //li[@class="warranty"]/div[@class="value"]
      trim: //div[@class="ovrvu_content"]/h2
  types:
    invoice_price: number
    market_price: number
  example: 1

swde-auto-msn-facts:
  site: lessons/swde-auto-msn
  xpath:
    rows: /html
    fields:
      base_invoice_price: re:replace(string(//td[normalize-space()="Base Invoice Price"]/following-sibling::td[1]), "[^0-9.]", "g", "")
      horsepower: //td[normalize-space()="Horsepower"]/following-sibling::td[1]
      seats: re:replace(string(//td[normalize-space()="Max. Seating"]/following-sibling::td[1]), "[^0-9.]", "g", "")
      destination_charge: re:replace(string(//td[normalize-space()="Destination Charge"]/following-sibling::td[1]), "[^0-9.]", "g", "")
  types:
    base_invoice_price: number
    seats: number
    destination_charge: number
  example: 1

swde-auto-yahoo-facts:
  site: lessons/swde-auto-yahoo
  xpath:
    rows: /html
    fields:
      trim: //h1/span[@class="trim"]
      invoice_price: re:replace(string(//div[@class="inv"]/span[@class="tco-val"]), "[^0-9.]", "g", "")
      cost_to_own: re:replace(string(//div[@class="value"]/strong[@class="tco-val"]), "[^0-9.]", "g", "")
  types:
    invoice_price: number
    cost_to_own: number
  example: 1

swde-book-amazon-facts:
  site: lessons/swde-book-amazon
  xpath:
    rows: /html
    fields:
      price: re:replace(string(//td/b[@class="priceLarge"]), "[^0-9.]", "g", "")
      list_price: re:replace(string(//td[normalize-space()="List Price:"]/following-sibling::td[1]/span[@class="listprice"]), "[^0-9.]", "g", "")
      isbn_10: substring-after(//li[b="ISBN-10:"], ":")
      cover: //img[@id="prodImage"]/@src
  types:
    price: number
    list_price: number
    cover: url
  example: 1

swde-book-booksamillion-facts:
  site: lessons/swde-book-booksamillion
  xpath:
    rows: /html
    fields:
      online_price: re:replace(string(//td[@class="our-price"][contains(., "Online Price")]), "[^0-9.]", "g", "")
      retail_price: re:replace(string(//td[@class="our-price"]/strike), "[^0-9.]", "g", "")
      isbn_10: substring-after(//ul[@class="overview-details"]/li[strong="ISBN-10"], ":")
      pages: re:replace(string(//ul[@class="overview-details"]/li[strong="Page Count"]), "[^0-9.]", "g", "")
  types:
    online_price: number
    retail_price: number
    pages: number
  example: 1

swde-book-borders-facts:
  site: lessons/swde-book-borders
  xpath:
    rows: /html
    fields:
      author: //div[@class="author_name"]/a[1]
      price: re:replace(string(//div[@class="book_box_left"]//div[@class="no_sale" or @class="sale_price"]), "[^0-9.]", "g", "")
      format: //div[@class="book_box_left"]/*[self::p[@class="bookType"] or self::b]
      isbn_10: substring-after(//div[@class="tdp_divider"]/div[b="ISBN:"], ":")
  types:
    price: number
  example: 1

swde-book-christianbook-facts:
  site: lessons/swde-book-christianbook
  xpath:
    rows: /html
    fields:
      author: substring-after(//div[@class="product-author"][starts-with(normalize-space(), "By:")], "By:")
      price: re:replace(string(//div[@id="product-details"]/div[contains(@class, "product-sale")]/em), "[^0-9.]", "g", "")
      stock_number: substring-after(//div[@id="product-details"]/div[@class="product-sku"], ":")
      pages: re:replace(string(//text()[normalize-space()="Number of Pages:"]/following::text()[1]), "[^0-9.]", "g", "")
  types:
    price: number
    pages: number
  example: 1

swde-camera-amazon-facts:
  site: lessons/swde-camera-amazon
  xpath:
    rows: /html
    fields:
      list_price: re:replace(string(//td[normalize-space()="List Price:"]/following-sibling::td[1]/span[@class="listprice"]), "[^0-9.]", "g", "")
      reviews: re:replace(string((//span[@class="crAvgStars"])[1]/a[contains(., "customer review")]), "[^0-9.]", "g", "")
      availability: //span[@class="availGreen"]
      image: //*[@id="prodImageCell"]//img/@src
  types:
    list_price: number
    reviews: number
    image: url
  example: 1

swde-camera-beachaudio-facts:
  site: lessons/swde-camera-beachaudio
  xpath:
    rows: /html
    fields:
      part_number: //td[@class="tentoe_spec_item_label"][normalize-space()="Manufacturer Part Number"]/following-sibling::td[1]
      resolution: //td[@class="tentoe_spec_item_label"][normalize-space()="Effective Camera Resolution"]/following-sibling::td[1]
      screen_size: //td[@class="tentoe_spec_item_label"][normalize-space()="Screen Size"]/following-sibling::td[1]
      optical_zoom: //td[@class="tentoe_spec_item_label"][normalize-space()="Optical Zoom"]/following-sibling::td[1]
  types: {}
  example: 1

swde-camera-buy-facts:
  site: lessons/swde-camera-buy
  xpath:
    rows: /html
    fields:
      list_price: re:replace(string(//span[@id="spanMainListPrice"]), "[^0-9.]", "g", "")
      part_number: substring-after(//div[starts-with(@id, "ProductSummary_divMfgPart")], ":")
      upc: substring-after(//div[@id="ProductSummary_divUPC"], ":")
      seller: //a[starts-with(@id, "anchorMarketplaceShipsFro")]
  types:
    list_price: number
  example: 1

swde-movie-imdb-facts:
  site: lessons/swde-movie-imdb
  xpath:
    rows: /html
    fields:
      year: re:replace(string(//h1[@class="header"]/span[1]), "[^0-9.]", "g", "")
      rating: re:replace(string(//span[@id="star-bar-user-rate"]/b), "[^0-9.]", "g", "")
      runtime: //div[h4="Runtime:"]/h4/following-sibling::text()[1]
      summary: //td[@id="overview-top"]/p[normalize-space()]
  types:
    year: number
    rating: number
  example: 1

swde-movie-yahoo-facts:
  site: lessons/swde-movie-yahoo
  xpath:
    rows: /html
    fields:
      running_time: //td[normalize-space()="Running Time:"]/following-sibling::td[1]
      release_date: //td[normalize-space()="Release Date:"]/following-sibling::td[1]
      box_office: re:replace(string(//td[normalize-space()="U.S. Box Office:"]/following-sibling::td[1]), "[^0-9.]", "g", "")
      user_grade: //b[@class="movie-users_rating"]
  types:
    box_office: number
  example: 1

swde-university-collegeboard-facts:
  site: lessons/swde-university-collegeboard
  xpath:
    rows: /html
    fields:
      code: substring-after(//div[@id="profile_hdr"]/text()[contains(., "College Board code")], ":")
      location: //div[@id="profile_hdr"]/h1/following-sibling::text()[normalize-space()][1]
      undergraduates: re:replace(string(//li[starts-with(normalize-space(), "Total undergrads:")]), "[^0-9.]", "g", "")
      calendar: substring-after(//td[@id="cal"]/div[@class="dtm"], ":")
  types:
    undergraduates: number
  example: 1

swde-university-matchcollege-facts:
  site: lessons/swde-university-matchcollege
  xpath:
    rows: /html
    fields:
      phone: substring-after(//ul[contains(@class, "college_address")]/li[strong[normalize-space()="General Phone:"]], ":")
      highest_degree: substring-after(//ul[contains(@class, "college_address")]/li[strong[normalize-space()="Highest Degree:"]], ":")
      enrollment: re:replace(string(substring-after(//ul[contains(@class, "college_address")]/li[strong[normalize-space()="Student Enrollment:"]], ":")), "[^0-9.]", "g", "")
      mascot: substring-after(//ul[contains(@class, "college_address")]/li[strong[normalize-space()="College Mascot:"]], ":")
  types:
    enrollment: number
  example: 1

swde-university-usnews-facts:
  site: lessons/swde-university-usnews
  xpath:
    rows: /html
    fields:
      city: //div[@class="adr"]/span[@class="locality"]
      phone: //div[@class="tel"]/span[@class="value"]
      founded: re:replace(string(//tr[*[1][starts-with(normalize-space(), "Year founded")]]/td[@class="value"]), "[^0-9.]", "g", "")
      undergraduates: re:replace(string(//tr[*[1][starts-with(normalize-space(), "Total undergraduate enrol")]]/td[@class="value"]), "[^0-9.]", "g", "")
  types:
    founded: number
    undergraduates: number
  example: 1
