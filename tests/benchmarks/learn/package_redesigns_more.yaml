# The same pages in two Debian packages, model-labelled, in the format of package_redesigns.yaml.

libtiff-tools:
  before:
    package: bullseye libtiff-doc 4.2.0-1+deb11u5
    folder: usr/share/doc/libtiff-doc/html
    files: [tools.html]
  after:
    package: trixie libtiff-doc 4.7.0-3+deb13u3
    folder: usr/share/doc/libtiff-doc/manual
    files: [tools.html]
  spec:
    rows: table[border] tr:has(tt)
    key: name
    fields:
      name: td:first-child tt
      description: td:nth-child(2)
  xpath:
    rows: //table[contains(@class, 'docutils')]/tbody/tr
    fields:
      name: td[1]
      description: td[2]

json-simple-classes:
  before:
    package: bullseye libjson-simple-doc 2.3.0-1
    folder: usr/share/doc/libjson-simple-java/api/org/json/simple
    files: [JsonArray.html, JsonObject.html, Jsoner.html, Jsonable.html, JsonKey.html, DeserializationException.html, parser/JSONParser.html, parser/ParseException.html]
  after:
    package: trixie libjson-simple-doc 2.3.0-2
    folder: usr/share/doc/libjson-simple-java/api/org/json/simple
    files: [JsonArray.html, JsonObject.html, Jsoner.html, Jsonable.html, JsonKey.html, DeserializationException.html, parser/JSONParser.html, parser/ParseException.html]
  spec:
    key: title
    fields:
      title: .header h2.title
      package: .header .subTitle
      declaration: .description li.blockList > pre
  xpath:
    rows: /html
    fields:
      title: //h1
      package: //div[@class='sub-title']/a
      declaration: //div[@class='type-signature']

m4-macro-index:
  before:
    package: bullseye m4-doc 1.4.18-5
    folder: usr/share/doc/m4-doc
    files: [Macro-index.html]
  after:
    package: trixie m4-doc 1.4.19-8
    folder: usr/share/doc/m4
    files: [Macro-index.html]
  spec:
    rows: table.index-fn tr:has(td[valign])
    key: url
    fields:
      macro: td:nth-child(2) a
      url: {css: "td:nth-child(2) a", as: url}
      section: td:nth-child(4) a
  xpath:
    rows: //tr[td[@class='printindex-index-entry']]
    fields:
      macro: td[2]/a
      url: td[2]/a/@href
      section: td[3]/a
  types: {url: url}

qcheck-generators:
  before:
    package: bullseye libqcheck-ocaml-doc 0.15-1
    folder: usr/share/doc/libqcheck-ocaml-doc/html/api
    files: [QCheck.Gen.html]
  after:
    package: trixie libqcheck-ocaml-doc 0.25-1
    folder: usr/share/doc/libqcheck-ocaml/qcheck-core
    files: [QCheck/Gen/index.html]
  spec:
    rows: pre:has(span[id^=VAL])
    key: name
    fields:
      name: {css: "span[id^=VAL]", re: '^val (.+)'}
      type: code.type
  xpath:
    rows: //div[contains(@class, 'spec value')]
    fields:
      name: substring-before(substring-after(code, 'val '), ' :')
      type: substring-after(code, ' :')

libtiff-releases:
  before:
    package: bullseye libtiff-doc 4.2.0-1+deb11u5
    folder: usr/share/doc/libtiff-doc/html
    files: [v4.0.1.html, v4.0.2.html, v4.0.3.html, v4.0.5.html, v4.0.6.html, v4.0.7.html, v4.0.8.html, v4.0.9.html, v4.0.10.html]
  after:
    package: trixie libtiff-doc 4.7.0-3+deb13u3
    folder: usr/share/doc/libtiff-doc/manual/releases
    files: [v4.0.1.html, v4.0.2.html, v4.0.3.html, v4.0.5.html, v4.0.6.html, v4.0.7.html, v4.0.8.html, v4.0.9.html, v4.0.10.html]
  spec:
    key: version
    fields:
      version: {css: 'ul:contains("Current Version")', re: 'Current Version: (v[\d.]+)'}
      previous: b:contains("Previous Version") + a
  xpath:
    rows: /html
    fields:
      version: substring-before(concat(normalize-space(//tr[contains(td[1], 'Current Version')]/td[2]), ' '), ' ')
      previous: //tr[contains(td[1], 'Previous Version')]/td[2]

mypy-settings:
  before:
    package: bullseye mypy-doc 0.812-1
    folder: usr/share/doc/mypy/html
    files: [config_file.html]
  after:
    package: trixie mypy-doc 1.15.0-5
    folder: usr/share/doc/mypy/html
    files: [config_file.html]
  spec:
    rows: dl.confval
    key: name
    fields:
      name: dt code.descname
      type: dt:contains("Type") + dd.field-odd
      default: {css: 'dt:contains("Default") + dd.field-even', optional: true}
  xpath:
    rows: //dl[contains(@class, 'confval')]
    fields:
      name: dt/span[contains(@class, 'descname')]
      type: dd/dl/dt[starts-with(normalize-space(), 'Type')]/following-sibling::dd[1]
      default: dd/dl/dt[starts-with(normalize-space(), 'Default')]/following-sibling::dd[1]

beets-plugins:
  before:
    package: bullseye beets-doc 1.4.9-7
    folder: usr/share/doc/beets/html/plugins
    files: [chroma.html, convert.html, discogs.html, duplicates.html, embedart.html, fetchart.html, lastgenre.html, lyrics.html, replaygain.html, scrub.html]
  after:
    package: trixie beets-doc 2.2.0-3+deb13u1
    folder: usr/share/doc/beets/html/plugins
    files: [chroma.html, convert.html, discogs.html, duplicates.html, embedart.html, fetchart.html, lastgenre.html, lyrics.html, replaygain.html, scrub.html]
  spec:
    key: title
    fields:
      title: {css: div.body h1, re: '^(.*)¶$'}
      previous: .relations a[title="previous chapter"]
      next: .relations a[title="next chapter"]
  xpath:
    rows: /html
    fields:
      title: re:replace((//article//h1)[1], '#$', '', '')
      previous: //a[@class='left-prev']//p[@class='prev-next-title']
      next: //a[@class='right-next']//p[@class='prev-next-title']

xonsh-variables:
  before:
    package: bullseye xonsh-doc 0.9.25+dfsg-1
    folder: usr/share/doc/xonsh-doc/html
    files: [envvars.html]
  after:
    package: trixie xonsh-doc 0.19.4+dfsg-1
    folder: usr/share/doc/xonsh-doc/html
    files: [envvars.html]
  spec:
    rows: div.section:has(> h3)
    key: name
    fields:
      name: {css: h3, re: '^(.*)¶$'}
      configurable: {css: 'p:contains("configurable:")', re: '^configurable: (\w+)'}
  xpath:
    rows: //section[h3]
    fields:
      name: substring-before(h3, '¶')
      configurable: substring-after(p[strong='configurable:'], ':')

json-simple-constants:
  before:
    package: bullseye libjson-simple-doc 2.3.0-1
    folder: usr/share/doc/libjson-simple-java/api
    files: [constant-values.html]
  after:
    package: trixie libjson-simple-doc 2.3.0-2
    folder: usr/share/doc/libjson-simple-java/api
    files: [constant-values.html]
  spec:
    rows: table.constantsSummary tr[class]
    key: name
    fields:
      name: td:nth-child(2)
      modifiers: td.colFirst
      value: td.colLast
  xpath:
    rows: //div[contains(@class, 'col-second') and code]
    fields:
      name: .
      modifiers: preceding-sibling::div[1]
      value: following-sibling::div[1]

m4-builtins:
  before:
    package: bullseye m4-doc 1.4.18-5
    folder: usr/share/doc/m4-doc
    files: [Dumpdef.html, Undefine.html, Defn.html, Indir.html, Ifdef.html, Dnl.html, Len.html, Substr.html, Translit.html, Eval.html]
  after:
    package: trixie m4-doc 1.4.19-8
    folder: usr/share/doc/m4
    files: [Dumpdef.html, Undefine.html, Defn.html, Indir.html, Ifdef.html, Dnl.html, Len.html, Substr.html, Translit.html, Eval.html]
  spec:
    key: name
    fields:
      name: dl > dt > strong
      section: h3.section
      up: {css: "div.header a[rel=up]", as: url}
  xpath:
    rows: /html
    fields:
      name: (//strong[@class='def-name'])[1]
      section: substring-before(//h3, '¶')
      up: (//a[@rel='up'])[1]/@href
  types: {up: url}

pelican-contents:
  before:
    package: bullseye pelican-doc 4.0.1+dfsg-1.1
    folder: usr/share/doc/pelican-doc/html
    files: [index.html]
  after:
    package: trixie pelican-doc 4.11.0+dfsg-1
    folder: usr/share/doc/pelican/html
    files: [index.html]
  spec:
    rows: div.body .toctree-wrapper li.toctree-l1
    key: url
    fields:
      title: "> a"
      url: {css: "> a", as: url}
  xpath:
    rows: //article//div[contains(@class, 'toctree-wrapper')]/ul/li
    fields:
      title: a
      url: a/@href
  types: {url: url}
