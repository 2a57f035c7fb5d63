-- An edition is one rows.jsonl. Runs in a row that extract the same file share it.
CREATE TABLE editions (
    id INTEGER PRIMARY KEY,
    spec TEXT NOT NULL,
    sha256 TEXT NOT NULL
);
CREATE INDEX editions_by_spec ON editions (spec, id);

-- Each distinct content of a key, once. A row without a key has the key ''.
CREATE TABLE row_versions (
    id INTEGER PRIMARY KEY,
    spec TEXT NOT NULL,
    row_key TEXT NOT NULL,
    digest INTEGER NOT NULL,
    data_json TEXT NOT NULL,
    errors_json TEXT,
    valid INTEGER NOT NULL,
    pending INTEGER NOT NULL,
    UNIQUE (spec, row_key, digest)
);

-- A span belongs to its spec's editions e with since <= e < until. An open one has until = 2^62.
CREATE TABLE row_spans (
    id INTEGER PRIMARY KEY,
    spec TEXT NOT NULL,
    version_id INTEGER NOT NULL REFERENCES row_versions,
    url_id INTEGER NOT NULL,
    detail_url_id INTEGER,
    since INTEGER NOT NULL,
    until INTEGER NOT NULL
);
CREATE INDEX row_spans_by_edition ON row_spans (spec, until);
CREATE INDEX row_spans_by_version ON row_spans (version_id);

-- Which bytes each page had. Kept apart from the rows, as a page changes far more often.
CREATE TABLE page_spans (
    spec TEXT NOT NULL,
    url_id INTEGER NOT NULL,
    until INTEGER NOT NULL,
    since INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    PRIMARY KEY (spec, url_id, until)
) WITHOUT ROWID;

CREATE VIEW rows AS
SELECT
    (r.id << 32) + s.id AS id,
    r.id AS run_id,
    nullif(v.row_key, '') AS row_key,
    v.data_json,
    (
        SELECT p.snapshot FROM page_spans AS p
        WHERE p.spec = s.spec AND p.url_id = s.url_id AND p.until > r.edition
        ORDER BY p.until LIMIT 1
    ) AS snapshot_sha256,
    v.valid,
    v.errors_json,
    (SELECT url FROM urls WHERE id = s.url_id) AS url
FROM runs AS r
JOIN row_spans AS s ON s.spec = r.spec AND s.since <= r.edition AND s.until > r.edition
JOIN row_versions AS v ON v.id = s.version_id;

-- The current table: each key as last accepted, in the order in which the keys first came.
CREATE TABLE accepted (
    id INTEGER PRIMARY KEY,
    spec TEXT NOT NULL,
    row_key TEXT NOT NULL,
    version_id INTEGER NOT NULL REFERENCES row_versions,
    url_id INTEGER NOT NULL,
    detail_url_id INTEGER,
    -- The last run that had these values. NULL stands for the baseline, to spare daily writes.
    confirmed_run INTEGER,
    stale INTEGER NOT NULL DEFAULT 0,
    -- How many complete crawls in a row lacked the key, and the last of them.
    missed INTEGER NOT NULL DEFAULT 0,
    missed_crawl INTEGER,
    UNIQUE (spec, row_key)
);
CREATE INDEX accepted_in_order ON accepted (spec);
CREATE INDEX accepted_stale ON accepted (spec) WHERE stale;

-- What each applied run did to `accepted`. No old version: added. No new version: removed.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs,
    row_key TEXT NOT NULL,
    old_version INTEGER,
    new_version INTEGER
);
CREATE INDEX changes_by_run ON changes (run_id);
