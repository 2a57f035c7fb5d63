-- What each origin's robots.txt last answered.
CREATE TABLE sites (
    origin TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    robots_fetched_at TEXT,
    robots_body_sha256 TEXT,
    robots_status INTEGER,
    rate_per_second REAL,
    user_agent TEXT,
    -- Why the answer gave no rules.
    robots_error TEXT,
    -- The last rules that it did give ('' for no file), and when they replaced different ones.
    rules_sha256 TEXT,
    robots_changed_at TEXT
);

-- A robots.txt that failed in a spec's robots task, which the crawl after it does not ask again.
CREATE TABLE robots_handovers (
    spec TEXT NOT NULL,
    origin TEXT NOT NULL,
    PRIMARY KEY (spec, origin)
) WITHOUT ROWID;

-- Hosts that get no request until `winnow unblock`.
CREATE TABLE refusals (
    host TEXT PRIMARY KEY,
    since TEXT NOT NULL,
    reason TEXT NOT NULL
) WITHOUT ROWID;

-- What came of asking for a URL. Fetches in a row that came to the same share one.
CREATE TABLE responses (
    id INTEGER PRIMARY KEY,
    url_id INTEGER NOT NULL,
    robots_decision TEXT NOT NULL,
    status INTEGER,
    error TEXT,
    bytes INTEGER NOT NULL,
    snapshot TEXT,
    content_type TEXT,
    first_seen TEXT,
    etag TEXT,
    last_modified TEXT,
    location TEXT,
    link TEXT
);

CREATE TABLE fetch_log (
    id INTEGER PRIMARY KEY,
    run_id INTEGER,
    response_id INTEGER NOT NULL,
    requested_ms INTEGER NOT NULL
);
CREATE INDEX fetch_log_by_run ON fetch_log (run_id);

-- Each URL's last response, and the last that settled what is there: a page, a redirect, or gone.
CREATE TABLE latest_responses (
    url_id INTEGER PRIMARY KEY,
    last_id INTEGER NOT NULL,
    settled_id INTEGER
);

CREATE VIEW fetches AS
SELECT
    f.id,
    f.run_id,
    u.url,
    strftime('%Y-%m-%dT%H:%M:%fZ', f.requested_ms / 1000.0, 'unixepoch') AS requested_at,
    r.status,
    r.etag,
    r.last_modified,
    r.bytes,
    r.snapshot AS snapshot_sha256,
    r.status IS 304 AND r.error IS NULL AS from_cache,
    r.robots_decision,
    r.error
FROM fetch_log AS f
JOIN responses AS r ON r.id = f.response_id
JOIN urls AS u ON u.id = r.url_id;

-- What a browser last made of each page of a spec with `fetch.render`.
CREATE TABLE renderings (
    spec TEXT NOT NULL,
    url TEXT NOT NULL,
    options TEXT NOT NULL,
    run_id INTEGER,
    address TEXT NOT NULL,
    snapshot TEXT NOT NULL,
    first_seen TEXT NOT NULL,
    gap TEXT,
    PRIMARY KEY (spec, url)
) WITHOUT ROWID;

-- The order in which a spec's pages had their turn, kept while its crawls stop at a ceiling.
CREATE TABLE turns (
    spec TEXT NOT NULL,
    page TEXT NOT NULL,
    turn INTEGER NOT NULL,
    PRIMARY KEY (spec, page)
) WITHOUT ROWID;
