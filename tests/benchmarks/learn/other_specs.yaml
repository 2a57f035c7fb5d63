# Repair cases: further old specs for the redesigned sites, with XPath for the right rows on the new pages.
# The answers are model-labelled.
allrecipes-times:
  site: redesigns/allrecipes
  spec:
    rows: div.recipe-meta-item
    fields:
      label: .recipe-meta-item-header
      value: .recipe-meta-item-body
    key: label
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' mm-recipes-details__item ')]
    fields:
      label: div[1]
      value: div[2]
  types: {}

bootswatch-downloads:
  site: redesigns/bootswatch
  spec:
    rows: div.thumbnail:has(h3)
    fields:
      name: h3
      picture:
        css: img::attr(src)
        as: url
      download:
        css: a.btn-primary::attr(href)
        as: url
    key: name
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' preview ')][.//h3]
    fields:
      name: .//h3
      picture: .//img/@src
      download: .//a[normalize-space()='Download']/@href
  types:
    picture: url
    download: url

bootswatch-features:
  site: redesigns/bootswatch
  spec:
    rows: .about .span4
    fields:
      title: h3
      text: p
    key: title
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' col-lg-4 ')][h3]
    fields:
      title: h3
      text: p
  types: {}

chefkoch-nutrition:
  site: redesigns/chefkoch
  spec:
    rows: .recipe-nutrition_content > div
    fields:
      nutrient: h5
      amount:
        xpath: .
        exclude: h5
    key: nutrient
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' ds-nutrition__cell ')]
    fields:
      nutrient: .//div[contains(concat(' ',normalize-space(@class),' '),' ds-nutrition__title ')]
      amount: .//div[contains(concat(' ',normalize-space(@class),' '),' ds-nutrition__value ')]
  types: {}

chefkoch-tags:
  site: redesigns/chefkoch
  spec:
    rows: .ds-tags-carousel > div
    fields:
      tag: a.ds-tag
      path:
        css: a.ds-tag::attr(href)
        re: /rs/.+
    key: tag
  xpath:
    rows: //aside/a[contains(concat(' ',normalize-space(@class),' '),' ds-filter-chip ')]
    fields:
      tag: .
      path: concat('/rs/',substring-after(@href,'/rs/'))
  types: {}

delish-sections:
  site: redesigns/delish
  spec:
    rows: li.new-sidepanel-menu-parent-item
    fields:
      section: a
      link:
        css: a::attr(href)
        as: url
    key: section
  xpath:
    rows: //ul[contains(concat(' ',normalize-space(@class),' '),' css-z7xtg3 ')]/li
    fields:
      section: a
      link: a/@href
  types:
    link: url

delish-steps:
  site: redesigns/delish
  spec:
    rows: .direction-lists li
    fields:
      step:
        xpath: .
    key: step
  xpath:
    rows: //ol[contains(concat(' ',normalize-space(@class),' '),' css-19p7hma ')]/li
    fields:
      step: text()[normalize-space()]
  types: {}

fontawesome-categories:
  site: redesigns/fontawesome
  spec:
    rows: .dropdown-menu li:has(i.icon-fixed-width)
    fields:
      category: a
      link:
        css: a::attr(href)
        as: url
    key: link
  xpath:
    rows: //ul[contains(concat(' ',normalize-space(@class),' '),' dropdown-menu ')]/li[a/i]
    fields:
      category: a
      link: a/@href
  types:
    link: url

fontawesome-glyphs:
  site: redesigns/fontawesome
  spec:
    rows: div.span4:has(.muted)
    fields:
      name:
        xpath: text()
        re: icon-(\S+)
      glyph: i
    key: name
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' col-lg-3 ')][span[contains(.,'#x')]]
    fields:
      name: substring-after(i/following-sibling::text()[1],'fa-')
      glyph: i
  types: {}

food-com-ingredient-links:
  site: redesigns/food-com
  spec:
    rows: li.recipe-ingredients__item:has(a)
    fields:
      ingredient: a
      link:
        css: a::attr(href)
        as: url
    key: ingredient
  xpath:
    rows: //ul[contains(concat(' ',normalize-space(@class),' '),' ingredient-list ')]/li[.//a]
    fields:
      ingredient: .//a
      link: .//a/@href
  types:
    link: url

food-com-suggestions:
  site: redesigns/food-com
  spec:
    rows: div.recipe-card.youll-love
    fields:
      title: .text-truncate__text
      link:
        css: .recipe-card__description-title a::attr(href)
        as: url
      author: .recipe-card__description-author a
    key: link
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' recipe-card ')]
    fields:
      title: .//div[contains(concat(' ',normalize-space(@class),' '),' recipe-card__description-title ')]
      link: a/@href
      author: .//div[contains(concat(' ',normalize-space(@class),' '),' recipe-card__description-author ')]/a
  types:
    link: url

hamcrest-packages:
  site: redesigns/hamcrest
  spec:
    rows: table.typeSummary tr:has(td)
    fields:
      declaration: td.colFirst
      package:
        css: td.colFirst a::attr(title)
        re: ' in (\S+)'
      file:
        css: td.colFirst a::attr(href)
        re: '[^/]+$'
    key: declaration
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' col-first ') and contains(concat(' ',normalize-space(@class),' '),' class-summary ')]
    fields:
      declaration: .
      package: substring-after(a/@title,' in ')
      file: a/@href
  types: {}

jamieoliver-nutrition:
  site: redesigns/jamieoliver
  spec:
    rows: .nutrition-expanded li
    fields:
      nutrient: .title
      daily_share: .bottom
    key: nutrient
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' nutrition--card ')]
    fields:
      nutrient: p
      daily_share: div[contains(concat(' ',normalize-space(@class),' '),' nutrition--card-footer ')]/p
  types: {}

jamieoliver-steps:
  site: redesigns/jamieoliver
  spec:
    rows: ol.recipeSteps li
    fields:
      step:
        xpath: .
    key: step
  xpath:
    rows: //ol/li
    fields:
      step: .
  types: {}

moshi-annotations:
  site: redesigns/moshi
  spec:
    rows: table.typeSummary:contains('Annotation Types Summary') tr:has(td)
    fields:
      name: td.colFirst a
      summary: td.colLast
    key: name
  xpath:
    rows: //div[contains(concat(' ',normalize-space(@class),' '),' table-row ')][.//div[contains(concat(' ',normalize-space(@class),' '),' symbol ')][contains(.,'annotation class')]]
    fields:
      name: .//span[contains(concat(' ',normalize-space(@class),' '),' inline-flex ')]/a
      summary: .//div[contains(concat(' ',normalize-space(@class),' '),' brief ')]
  types: {}

pandas-datareader-classes:
  site: redesigns/pandas-datareader
  spec:
    rows: dl.class
    fields:
      module: dt code.descclassname
      name: dt code.descname
      summary: '> dd > p'
    key:
    - module
    - name
  xpath:
    rows: //dl[contains(concat(' ',normalize-space(@class),' '),' class ')]
    fields:
      module: dt/span[contains(concat(' ',normalize-space(@class),' '),' descclassname ')]
      name: dt/span[contains(concat(' ',normalize-space(@class),' '),' descname ')]
      summary: dd/p
  types: {}

pandas-datareader-members:
  site: redesigns/pandas-datareader
  spec:
    rows: dl.class dl.method, dl.class dl.attribute
    fields:
      id: dt::attr(id)
      name: code.descname
      summary: dd > p
    key: id
  xpath:
    rows: //dl[contains(concat(' ',normalize-space(@class),' '),' class ')]/dd/dl[contains(concat(' ',normalize-space(@class),' '),' method ') or contains(concat(' ',normalize-space(@class),' '),' property
      ') or contains(concat(' ',normalize-space(@class),' '),' attribute ')]
    fields:
      id: dt/@id
      name: dt/span[contains(concat(' ',normalize-space(@class),' '),' descname ')]
      summary: .//dd/p
  types: {}

ramda-returns:
  site: redesigns/ramda
  spec:
    rows: section.card
    fields:
      name: ::attr(id)
      returns: .panel-body .type
      description: '> div.description > p'
    key: name
  xpath:
    rows: //section[contains(concat(' ',normalize-space(@class),' '),' card ')]
    fields:
      name: h2/a[contains(concat(' ',normalize-space(@class),' '),' name ')]
      returns: .//div[contains(concat(' ',normalize-space(@class),' '),' panel-body ')]/span[contains(concat(' ',normalize-space(@class),' '),' type ')]
      description: div[contains(concat(' ',normalize-space(@class),' '),' description ')]/p
  types: {}

scales-functions:
  site: redesigns/scales
  spec:
    rows: table.ref-index td code
    fields:
      function: a
      link:
        css: a::attr(href)
        as: url
    key: function
  xpath:
    rows: //main//dt/code
    fields:
      function: a
      link: a/@href
  types:
    link: url

scales-sections:
  site: redesigns/scales
  spec:
    rows: table.ref-index th
    fields:
      title: h2
      description: p:not(.section-desc)
    key: title
  xpath:
    rows: //main/div[h2]
    fields:
      title: h2
      description: p[normalize-space()]
  types: {}

simple-icons-files:
  site: redesigns/simple-icons
  spec:
    rows: ul.tiles li:has(.tile-name)
    fields:
      name: .tile-name
      file:
        css: a::attr(href)
        re: '[^/]+\.svg'
    key: name
  xpath:
    rows: //li[a/h2][starts-with(span,'#')]
    fields:
      name: a/h2
      file: substring-after(a/@href,'/icons/')
  types: {}

stringr-arguments:
  site: redesigns/stringr
  spec:
    rows: table.ref-arguments tr
    fields:
      url:
        page: url
      argument: th
      description: td
    key:
    - url
    - argument
  xpath:
    rows: //h2[@id='arguments']/following-sibling::dl/dt
    fields:
      argument: .
      description: following-sibling::dd[1]
  types: {}

stringr-sources:
  site: redesigns/stringr
  spec:
    fields:
      url:
        page: url
      title: .contents h1
      source: .contents .page-header small a
    key: url
  xpath:
    rows: /html
    fields:
      title: //main//h1
      source: //div[contains(concat(' ',normalize-space(@class),' '),' page-header ')]/small/a
  types: {}

tasteofhome-sections:
  site: redesigns/tasteofhome
  spec:
    rows: div.site-links li
    fields:
      section: a
      link:
        css: a::attr(href)
        as: url
    key: link
  xpath:
    rows: //ul[contains(concat(' ',normalize-space(@class),' '),' footer-site-links ')]/li
    fields:
      section: a
      link: a/@href
  types:
    link: url
