# The same pages in two Debian packages, model-labelled.
# `spec` is the `extract` section that worked before, and `xpath` gives the answers after.
# The files pair up in order, and are served at the old addresses.

node-deprecation-titles:
  before:
    package: bullseye nodejs-doc 12.22.12~dfsg-1~deb11u4
    folder: usr/share/doc/nodejs/api
    files: [deprecations.html]
  after:
    package: bookworm nodejs-doc 18.20.4+dfsg-1~deb12u2
    folder: usr/share/doc/nodejs/api
    files: [deprecations.html]
  spec:
    rows: h3:contains("DEP0")
    key: code
    fields:
      code: {css: h3, re: '^(DEP\d+)'}
      title: {css: h3, re: '^DEP\d+: (.*)#$'}
  xpath:
    rows: //h4[starts-with(., 'DEP')]
    fields:
      code: substring-before(., ':')
      title: re:replace(substring-after(., ':'), '#$', '', '')

commons-lang-methods:
  before:
    package: bullseye libcommons-lang3-java-doc 3.11-1
    folder: usr/share/doc/libcommons-lang3-java/api/org/apache/commons/lang3
    files: [CharUtils.html, RandomUtils.html, LocaleUtils.html]
  after:
    package: bookworm libcommons-lang3-java-doc 3.12.0-2+deb12u1
    folder: usr/share/doc/libcommons-lang3-java/api/org/apache/commons/lang3
    files: [CharUtils.html, RandomUtils.html, LocaleUtils.html]
  spec:
    rows: table.memberSummary tr[id]
    key: url
    fields:
      name: .memberNameLink a
      url: {css: .memberNameLink a, as: url}
      description: td.colLast
  xpath:
    rows: //div[@id='method-summary-table']//div[contains(@class, 'col-second') and code]
    fields:
      name: code/a[1]
      url: code/a[1]/@href
      description: following-sibling::div[1]
  types: {url: url}

erlang-module-pages:
  before:
    package: bullseye erlang-doc 1:23.2.6+dfsg-1+deb11u1
    folder: usr/share/doc/erlang-doc/lib/stdlib-3.14/doc/html
    files: [queue.html, array.html, base64.html, calendar.html, dict.html, digraph.html, ets.html, lists.html, maps.html, timer.html]
  after:
    package: trixie erlang-doc 1:27.3.4.1+dfsg-1+deb13u4
    folder: usr/share/doc/erlang-doc/html/lib/stdlib-6.2.2.1/doc/html
    files: [queue.html, array.html, base64.html, calendar.html, dict.html, digraph.html, ets.html, lists.html, maps.html, timer.html]
  spec:
    key: module
    fields:
      module: .module-body
      summary: .module-summary-body
  xpath:
    rows: /html
    fields:
      module: //div[@id='top-content']/h1/span[@translate]
      summary: //section[@id='moduledoc']/p[1]

syn-items:
  before:
    package: bullseye cargo-doc 0.47.0-3
    folder: usr/share/doc/cargo/doc/syn
    files: [index.html]
  after:
    package: bookworm cargo-doc 0.66.0+ds1-1
    folder: usr/share/doc/cargo/doc/syn
    files: [index.html]
  spec:
    rows: tr.module-item
    key: url
    fields:
      name: td:first-child a
      url: {css: "td:first-child a", as: url}
      summary: td.docblock-short
  xpath:
    rows: //div[@class='item-row']
    fields:
      name: div[1]/a
      url: div[1]/a/@href
      summary: div[2]
  types: {url: url}

nettle-functions:
  before:
    package: bullseye nettle-dev 3.7.3-1
    folder: usr/share/doc/nettle-dev
    files: [nettle.html]
  after:
    package: trixie nettle-dev 3.10.1-1
    folder: usr/share/doc/nettle-dev
    files: [nettle.html]
  spec:
    rows: dl > dt:contains("Function:"):has(strong)
    key: [name, arguments]
    fields:
      name: "> strong"
      returns: "> em"
      arguments: "> strong + em"
  xpath:
    rows: //dl/dt[contains(span[@class='category'], 'Function:')]
    fields:
      name: span/strong
      returns: span/em[1]
      arguments: span/strong/following-sibling::em[1]

sphinx-gallery-cards:
  before:
    package: bullseye python-sphinx-gallery-doc 0.8.2-1
    folder: usr/share/doc/python-sphinx-gallery-doc/html
    files: [auto_examples/index.html]
  after:
    package: trixie python-sphinx-gallery-doc 0.17.1-1
    folder: usr/share/doc/python-sphinx-gallery-doc/html
    files: [auto_examples/index.html]
  spec:
    rows: div.sphx-glr-thumbcontainer
    key: url
    fields:
      title: .caption-text
      url: {css: p.caption a.reference, as: url}
      image: {css: .figure img, as: url}
  xpath:
    rows: //div[@class='sphx-glr-thumbcontainer']
    fields:
      title: div[@class='sphx-glr-thumbnail-title']
      url: p/a/@href
      image: img/@src
  types: {url: url, image: url}

docutils-documents:
  before:
    package: bullseye docutils-doc 0.16+dfsg-4
    folder: usr/share/doc/docutils-doc/docs
    files: [user/tools.html, user/links.html, user/mailing-lists.html, user/slide-shows.html, user/manpage.html, dev/hacking.html, dev/policies.html, dev/repository.html, api/publisher.html]
  after:
    package: trixie docutils-doc 0.21.2+dfsg-2
    folder: usr/share/doc/docutils-doc/docs
    files: [user/tools.html, user/links.html, user/mailing-lists.html, user/slide-shows.html, user/manpage.html, dev/hacking.html, dev/policies.html, dev/repository.html, api/publisher.html]
  spec:
    key: title
    fields:
      title: div.document > h1.title
      author: table.docinfo th:contains("Author") + td
      date: {css: 'table.docinfo th:contains("Date") + td', as: date}
  xpath:
    rows: /html
    fields:
      title: //h1[@class='title']
      author: //dd[starts-with(@class, 'author')]
      date: //dd[@class='date']
  types: {date: date}

ntp-flash-codes:
  before:
    package: bullseye ntp-doc 1:4.2.8p15+dfsg-1
    folder: usr/share/doc/ntp-doc/html
    files: [decode.html]
  after:
    package: bookworm ntpsec-doc 1.2.2+dfsg1-1+deb12u1
    folder: usr/share/doc/ntpsec-doc/html
    files: [decode.html]
  spec:
    rows: table:has(td[width="15%"]) tr:has(tt)
    key: code
    fields:
      code: td:nth-child(1)
      message: td:nth-child(3)
      description: td:nth-child(4)
  xpath:
    rows: //h2[@id='flash']/..//tr[td//code]
    fields:
      code: td[1]
      message: td[3]
      description: td[4]

gdk-pixbuf-errors:
  before:
    package: bullseye libgdk-pixbuf2.0-doc 2.42.2+dfsg-1+deb11u2
    folder: usr/share/gtk-doc/html/gdk-pixbuf
    files: [gdk-pixbuf-The-GdkPixbuf-Structure.html]
  after:
    package: bookworm libgdk-pixbuf2.0-doc 2.42.10+dfsg-1+deb12u4
    folder: usr/share/doc/libgdk-pixbuf2.0-doc/html/gdk-pixbuf
    files: [error.PixbufError.html]
  spec:
    rows: a[name="GdkPixbufError.members"] ~ .informaltable tr
    key: name
    fields:
      name: td.enum_member_name
      description: td.enum_member_description
  xpath:
    rows: //table[@class='enum-members']//tr[td]
    fields:
      name: td[1]
      description: td[2]

libvirt-releases:
  before:
    package: bullseye libvirt-doc 7.0.0-3+deb11u3
    folder: usr/share/doc/libvirt-doc/html
    files: [news.html]
  after:
    package: trixie libvirt-doc 11.3.0-3+deb13u3
    folder: usr/share/doc/libvirt-doc/html
    files: [news.html]
  spec:
    rows: div.section > h1:contains("(")
    key: version
    fields:
      version: {css: h1, re: '^(v[\d.]+)'}
      date: {css: h1, re: '\((\d{4}-\d\d-\d\d)\)', as: date}
  xpath:
    rows: //section/h2[contains(., '(')]
    fields:
      version: substring-before(., ' (')
      date: substring-before(substring-after(., '('), ')')
  types: {date: date}

attrs-chapters:
  before:
    package: bullseye python-attr-doc 20.3.0-1
    folder: usr/share/doc/python-attr-doc/html
    files: [why.html, overview.html, examples.html, types.html, init.html, hashing.html, extending.html, how-does-it-work.html]
  after:
    package: trixie python-attr-doc 25.3.0-1
    folder: usr/share/doc/python-attr-doc/html
    files: [why.html, overview.html, examples.html, types.html, init.html, hashing.html, extending.html, how-does-it-work.html]
  spec:
    key: title
    fields:
      title: .wy-breadcrumbs li:nth-child(2)
      next: {css: ".rst-footer-buttons a[rel=next]", as: url}
  xpath:
    rows: /html
    fields:
      title: re:replace((//article//h1)[1], '¶', '', '')
      next: //a[@class='next-page']/@href
  types: {next: url}

libvirt-guides:
  before:
    package: bullseye libvirt-doc 7.0.0-3+deb11u3
    folder: usr/share/doc/libvirt-doc/html
    files: [docs.html]
  after:
    package: trixie libvirt-doc 11.3.0-3+deb13u3
    folder: usr/share/doc/libvirt-doc/html
    files: [docs.html]
  spec:
    rows: div.panel dt
    key: title
    fields:
      title: dt
      url: {css: a, as: url}
  xpath:
    rows: //section/dl/dt
    fields:
      title: .
      url: (.//a)[1]/@href
  types: {url: url}
