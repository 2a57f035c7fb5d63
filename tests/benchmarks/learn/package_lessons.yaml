# Lessons on pages in Debian packages, model-labelled.
# `package` is a release, a name and a version. `example` counts rows from 1. A field's type is
# text unless `types` gives another.

apache-modules:
  package: bookworm apache2-doc 2.4.68-1~deb12u1
  folder: usr/share/doc/apache2-doc/manual/en
  files: [mod/index.html]
  xpath:
    rows: //dl/dt
    fields:
      module: a
      url: a/@href
      description: following-sibling::dd[1]
  types: {url: url}
  example: 14

libxslt-releases:
  package: bookworm libxslt1-dev 1.1.35-1+deb12u4
  folder: usr/share/doc/libxslt1-dev/html
  files: [news.html]
  charset: iso-8859-1
  xpath:
    rows: //h3[contains(., ':')]
    fields:
      version: substring-before(., ':')
      date: substring-after(., ':')
  types: {date: date}
  example: 8

xterm-patches:
  package: bookworm xterm 379-1
  folder: usr/share/doc/xterm
  files: [xterm.log.html]
  xpath:
    rows: "//h1[starts-with(normalize-space(), 'Patch #')]"
    fields:
      patch: re:match(., '#(\d+)')[2]
      date: re:match(., '\d{4}/\d+/\d+')
  types: {patch: number, date: date}
  example: 3

graphviz-attributes:
  package: bookworm graphviz-doc 2.42.2-7+deb12u1
  folder: usr/share/doc/graphviz/html/info
  files: [attrs.html]
  xpath:
    rows: //table[tr/th[normalize-space() = 'Used By']]/tr[td]
    fields:
      name: td[1]
      used_by: td[2]
      type: td[3]
      notes: td[6]
  example: 2

gtk-gallery:
  package: bookworm libgtk-3-doc 3.24.38-2~deb12u3
  folder: usr/share/gtk-doc/html/gtk3
  files: [ch03.html]
  xpath:
    rows: //div[@class='gallery-float']
    fields:
      url: a/@href
      image: .//img/@src
  types: {url: url, image: url}
  example: 3

sphinx-gallery-examples:
  package: bookworm python-sphinx-gallery-doc 0.10.1-3
  folder: usr/share/doc/python-sphinx-gallery-doc/html
  files: [auto_examples/index.html]
  xpath:
    rows: //div[@class='sphx-glr-thumbcontainer']
    fields:
      title: .//span[@class='caption-text']
      url: .//span[@class='caption-text']/a/@href
      image: .//img/@src
  types: {url: url, image: url}
  example: 2

imagemagick-options:
  package: bookworm imagemagick-6-doc 8:6.9.11.60+dfsg-1.6+deb12u11
  folder: usr/share/doc/imagemagick-6-common/html/www
  files: [identify.html, compare.html, montage.html]
  xpath:
    rows: //table[.//th[normalize-space() = 'Option']]//tr[td]
    fields:
      option: td[1]
      description: td[2]
  example: 4

penlight-functions:
  package: bookworm lua-penlight-dev 1.13.1-3
  folder: usr/share/doc/lua-penlight-dev/docs/libraries
  files: [pl.dir.html, pl.file.html, pl.pretty.html]
  xpath:
    rows: //table[@class='function_list']//tr
    fields:
      function: td[1]
      summary: td[2]
  example: 3

tomcat-attributes:
  package: bookworm tomcat10-docs 10.1.55-1~deb12u1
  folder: usr/share/tomcat10-docs/docs/config
  files: [engine.html, executor.html, loader.html]
  xpath:
    rows: //table[@class='defaultTable']//tr[td]
    fields:
      attribute: td[1]
      description: td[2]
  example: 4

commons-lang-classes:
  package: bookworm libcommons-lang3-java-doc 3.12.0-2+deb12u1
  folder: usr/share/doc/libcommons-lang3-java/api/org/apache/commons/lang3
  files: [time/package-summary.html, math/package-summary.html, exception/package-summary.html]
  xpath:
    rows: //div[@id='class-summary']//div[contains(@class, 'col-first') and a]
    fields:
      name: .
      url: a[1]/@href
      description: following-sibling::div[1]
  types: {url: url}
  example: 2

freetype-sections:
  package: bookworm freetype2-doc 2.12.1+dfsg-5+deb12u4
  folder: usr/share/doc/libfreetype-dev/reference
  files: [index.html]
  xpath:
    rows: //article//tr[td]
    fields:
      section: td[1]
      url: td[1]/a/@href
      summary: td[2]
  types: {url: url}
  example: 7

allegro-functions:
  package: bookworm allegro5-doc 2:5.2.8.0+dfsg-1
  folder: usr/share/doc/allegro5-doc/refman
  files: [path.html, config.html]
  xpath:
    rows: //h1[@id][following-sibling::*[1][@class='sourceCode']]
    fields:
      name: .
      declaration: following-sibling::*[1]
      source: following-sibling::*[2]/a[normalize-space() = 'Source Code']/@href
  types: {source: url}
  example: 4

ant-attributes:
  package: bookworm ant-doc 1.10.13-1
  folder: usr/share/doc/ant/manual/Tasks
  files: [get.html, loadfile.html, checksum.html]
  xpath:
    rows: //table[@class='attr']//tr[td]
    fields:
      attribute: td[1]
      description: td[2]
      required: td[3]
  example: 3

mkdocs-releases:
  package: bookworm mkdocs-doc 1.4.2+dfsg-2
  folder: usr/share/doc/mkdocs/html
  files: [about/release-notes.html]
  xpath:
    rows: //h2[starts-with(., 'Version ')]
    fields:
      version: substring-before(substring-after(., 'Version '), ' (')
      date: substring-before(substring-after(., '('), ')')
  types: {date: date}
  example: 4

node-deprecations:
  package: bookworm nodejs-doc 18.20.4+dfsg-1~deb12u2
  folder: usr/share/doc/nodejs/api
  files: [deprecations.html]
  xpath:
    rows: //h4[starts-with(., 'DEP')]
    fields:
      code: substring-before(., ':')
      title: re:replace(substring-after(., ':'), '#$', '', '')
      type: substring-after(following-sibling::p[1], 'Type:')
  example: 5

jsoncpp-classes:
  package: bookworm libjsoncpp-doc 1.9.5-4
  folder: usr/share/doc/libjsoncpp-doc
  files: [annotated.html]
  xpath:
    rows: //table[@class='directory']/tr
    fields:
      name: td[1]/a
      url: td[1]/a/@href
      description: td[2]
  types: {url: url}
  example: 4

pygame-functions:
  package: bookworm python-pygame-doc 2.1.2+dfsg-5
  folder: usr/share/doc/python-pygame-doc/html/ref
  files: [draw.html, transform.html, mouse.html]
  xpath:
    rows: //table[contains(@class, 'toc')]//tr
    fields:
      function: td[1]
      summary: td[3]
  example: 3

mass-help:
  package: bookworm r-cran-mass 7.3-58.2-1
  folder: usr/lib/R/library/MASS/html
  files: [00Index.html]
  xpath:
    rows: //table//tr
    fields:
      topic: td[1]
      url: td[1]/a/@href
      title: td[2]
  types: {url: url}
  example: 2

cups-operations:
  package: bookworm cups-server-common 2.4.2-3+deb12u9
  folder: usr/share/cups/doc-root/help
  files: [spec-ipp.html]
  xpath:
    rows: //table[@summary='Supported Operations']//tr[td]
    fields:
      operation: td[1]
      code: td[3]
      description: td[4]
  example: 3

exim-options:
  package: bookworm exim4-doc-html 4.96-1
  folder: usr/share/doc/exim4-doc-html/spec_html
  files: [ch-main_configuration.html, ch-generic_options_for_routers.html]
  xpath:
    rows: //tr[starts-with(normalize-space(td[2]), 'Use:')]
    fields:
      option: td[1]
      use: substring-after(td[2], 'Use:')
      default: substring-after(td[4], 'Default:')
  example: 1

debian-reference-tables:
  package: bookworm debian-reference-en 2.100
  folder: usr/share/debian-reference
  files: [index.en.html]
  xpath:
    rows: //div[@class='list-of-tables']//dt
    fields:
      title: a
      url: a/@href
  types: {url: url}
  example: 3

split-functions:
  package: bookworm libghc-split-doc 0.2.3.5-1
  folder: usr/share/doc/libghc-split-doc/html
  files: [Data-List-Split.html]
  xpath:
    rows: //div[@class='top']
    fields:
      name: p[@class='src']/a[@class='def']
      source: p[@class='src']/a[@class='link']/@href
  types: {source: url}
  example: 2

apache-module-pages:
  package: bookworm apache2-doc 2.4.68-1~deb12u1
  folder: usr/share/doc/apache2-doc/manual/en/mod
  files: [mod_alias.html, mod_brotli.html, mod_cache.html, core.html, mod_dav.html, event.html, mod_http2.html, mod_lua.html, mod_rewrite.html, mod_ssl.html]
  xpath:
    rows: /html
    fields:
      description: //table[@class='module']//tr[contains(th, 'Description')]/td
      status: //table[@class='module']//tr[contains(th, 'Status')]/td
      identifier: //table[@class='module']//tr[contains(th, 'Identifier')]/td
      source: //table[@class='module']//tr[contains(th, 'Source')]/td
  example: 1

git-commands:
  package: bookworm git-doc 1:2.39.5-0+deb12u3
  folder: usr/share/doc/git-doc
  files: [git-add.html, git-bisect.html, git-cherry-pick.html, git-clone.html, git-gc.html, git-log.html, git-merge-base.html, git-rebase.html, git-stash.html, git-worktree.html]
  xpath:
    rows: /html
    fields:
      command: substring-before(normalize-space(//div[@id='header']//p), ' - ')
      purpose: substring-after(normalize-space(//div[@id='header']//p), ' - ')
  example: 1

gtk-widgets:
  package: bookworm libgtk-3-doc 3.24.38-2~deb12u3
  folder: usr/share/gtk-doc/html/gtk3
  files: [GtkButton.html, GtkAdjustment.html, GtkBox.html, GtkCalendar.html, GtkEntry.html, GtkImage.html, GtkListStore.html, GtkNotebook.html, GtkSpinner.html, GtkSwitch.html]
  xpath:
    rows: /html
    fields:
      name: //span[@class='refentrytitle']
      purpose: substring-after(//div[@class='refnamediv']//p, '—')
      image: //td[@class='gallery_image']/img/@src
  types: {image: url}
  example: 1

cmake-policies:
  package: bookworm cmake-doc 3.25.1-1
  folder: usr/share/doc/cmake-data/html/policy
  files: [CMP0060.html, CMP0011.html, CMP0048.html, CMP0054.html, CMP0069.html, CMP0077.html, CMP0091.html, CMP0110.html, CMP0126.html, CMP0135.html]
  xpath:
    rows: /html
    fields:
      policy: //div[@role='main']//h1/text()
      since: re:match(string(//div[@role='main']/section/div[@class='versionadded'][not(preceding-sibling::p)]), '\d+\.\d+')
      summary: //div[@role='main']/section/p[1]
  example: 1

node-modules:
  package: bookworm nodejs-doc 18.20.4+dfsg-1~deb12u2
  folder: usr/share/doc/nodejs/api
  files: [os.html, dgram.html, domain.html, path.html, punycode.html, querystring.html, tty.html, tracing.html, wasi.html]
  xpath:
    rows: /html
    fields:
      title: //div[@id='apicontent']/h2/text()
      stability: re:match(string(//div[@id='apicontent']/*[starts-with(normalize-space(), 'Stability:')]), '\d')
  types: {stability: number}
  example: 1

ntpsec-drivers:
  package: bookworm ntpsec-doc 1.2.2+dfsg1-1+deb12u1
  folder: usr/share/doc/ntpsec-doc/html
  files: [driver_nmea.html, driver_arbiter.html, driver_hpgps.html, driver_local.html, driver_oncore.html, driver_pps.html, driver_shm.html, driver_spectracom.html, driver_truetime.html, driver_zyfer.html]
  xpath:
    rows: /html
    fields:
      title: //h1
      name: re:match(string(//pre), 'Name:\s*(.*)')[2]
      reference_id: re:match(string(//pre), 'Reference ID:\s*(.*)')[2]
  example: 1

cups-manuals:
  package: bookworm cups-server-common 2.4.2-3+deb12u9
  folder: usr/share/cups/doc-root/help
  files: [man-lp.html, man-cancel.html, man-cupsd.html, man-client.conf.html, man-cupsenable.html, man-ipptool.html, man-lpadmin.html, man-lpstat.html, man-mime.types.html]
  xpath:
    rows: /html
    fields:
      name: substring-before(//h1, '(')
      section: substring-before(substring-after(//h1, '('), ')')
      purpose: substring-after(//h2[a/@name='NAME']/following-sibling::text()[1], ' - ')
  types: {section: number}
  example: 1

libogg-functions:
  package: bookworm libogg-dev 1.3.5-3
  folder: usr/share/doc/libogg-dev/html/libogg
  files: [ogg_stream_clear.html, ogg_page_bos.html, ogg_page_serialno.html, ogg_stream_init.html, ogg_stream_packetin.html, ogg_sync_buffer.html, ogg_sync_wrote.html, oggpack_look.html, oggpack_write.html]
  xpath:
    rows: /html
    fields:
      function: //h1
      declaration: //pre
  example: 1

gdk-pixbuf-methods:
  package: bookworm libgdk-pixbuf2.0-doc 2.42.10+dfsg-1+deb12u4
  folder: usr/share/doc/libgdk-pixbuf2.0-doc/html/gdk-pixbuf
  files: [method.Pixbuf.flip.html, method.Pixbuf.copy.html, method.Pixbuf.get_width.html, method.Pixbuf.get_byte_length.html, method.Pixbuf.rotate_simple.html, method.Pixbuf.remove_option.html, method.Pixbuf.fill.html, method.Pixbuf.set_option.html, method.PixbufLoader.set_size.html, method.PixbufFormat.get_name.html]
  xpath:
    rows: /html
    fields:
      function: //div[contains(@class, 'c-decl')]//span[starts-with(., 'gdk_')]
      summary: (//div[contains(@class, 'description')]/div[@class='docblock']/p)[1]
      since: substring-after(//span[@class='emblem available'], 'since:')
  example: 1

syn-structs:
  package: bookworm cargo-doc 0.66.0+ds1-1
  folder: usr/share/doc/cargo/doc/syn
  files: [struct.ExprCall.html, struct.Abi.html, struct.Arm.html, struct.Block.html, struct.Field.html, struct.Generics.html, struct.ItemFn.html, struct.Lifetime.html, struct.LitStr.html, struct.Variant.html]
  xpath:
    rows: /html
    fields:
      name: //h1[@class='fqn']//a[@class='struct']
      summary: //details[contains(@class, 'top-doc')]/div/p[1]
      source: //span[@class='out-of-band']/a[@class='srclink']/@href
  types: {source: url}
  example: 1

jquery-ui-demos:
  package: bookworm libjs-jquery-ui-docs 1.13.2+dfsg-1
  folder: usr/share/doc/libjs-jquery-ui-docs/examples
  files: [slider/range.html, slider/steps.html, slider/colorpicker.html, datepicker/inline.html, datepicker/min-max.html, accordion/collapsible.html, tabs/collapsible.html, progressbar/default.html]
  xpath:
    rows: /html
    fields:
      title: //title
      description: //div[@class='demo-description']
  example: 1

yard-classes:
  package: bookworm yard-doc 0.9.28-2+deb12u2
  folder: usr/share/doc/yard/doc/YARD
  files: [CLI/Diff.html, CLI/Stats.html, CLI/Graph.html, Tags/Tag.html, Docstring.html, Verifier.html, Logger.html, CodeObjects/ClassObject.html, Serializers/FileSystemSerializer.html]
  xpath:
    rows: /html
    fields:
      name: substring-after(//div[@id='content']/h1, 'Class:')
      inherits: //span[@class='inheritName']
      file: //dt[normalize-space() = 'Defined in:']/following-sibling::dd[1]
  example: 1

erlang-modules:
  package: trixie erlang-doc 1:27.3.4.1+dfsg-1+deb13u4
  folder: usr/share/doc/erlang-doc/html/lib
  files: [stdlib-6.2.2.1/doc/html/queue.html, stdlib-6.2.2.1/doc/html/array.html, stdlib-6.2.2.1/doc/html/base64.html, stdlib-6.2.2.1/doc/html/calendar.html, kernel-10.2.7.1/doc/html/os.html, kernel-10.2.7.1/doc/html/heart.html, kernel-10.2.7.1/doc/html/gen_udp.html, sasl-4.2.2/doc/html/alarm_handler.html]
  xpath:
    rows: /html
    fields:
      module: //div[@id='top-content']/h1/span[@translate]
      application: substring-before(substring-after(//small[@class='app-vsn'], '('), ' v')
      summary: //section[@id='moduledoc']/p[1]
  example: 1

libvirt-manuals:
  package: bookworm libvirt-doc 9.0.0-4+deb12u2
  folder: usr/share/doc/libvirt-doc/html/manpages
  files: [virt-admin.html, libvirtd.html, virt-host-validate.html, virt-login-shell.html, virt-pki-validate.html, virt-xml-validate.html, virtlockd.html, virtlogd.html, virtqemud.html]
  xpath:
    rows: /html
    fields:
      command: //h1
      purpose: //*[@class='subtitle']
      section: //dt[contains(., 'Manual section')]/following-sibling::dd[1]
      group: //dt[contains(., 'Manual group')]/following-sibling::dd[1]
  types: {section: number}
  example: 1
