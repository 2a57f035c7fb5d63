# The 183 SQL commands of PostgreSQL 15, from a local copy of its manual. To serve Debian's:
#   python3 -m http.server 8080 --bind 127.0.0.1 --directory /usr/share/doc/postgresql-doc-15/html
enabled: false
permission:
  checked: 2026-12-25
  note: A local copy of the manual, under the PostgreSQL Licence.
fetch:
  start: http://127.0.0.1:8080/sql-commands.html
  follow: dl.toc .refentrytitle a
extract:
  rows: dl.toc > dt
  fields:
    name: .refentrytitle
    purpose: {css: .refpurpose, re: '^— (.+)'}
    url: {css: "a::attr(href)", as: url}
  detail:
    fields:
      synopsis: {css: .refsynopsisdiv, re: '^Synopsis (.+)'}
  key: name
  schema:
    required: [name, purpose, synopsis, url]
deliver: {to: out/postgres-commands.csv}
