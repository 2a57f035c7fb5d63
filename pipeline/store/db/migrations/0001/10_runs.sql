CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE
);

CREATE TABLE specs (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    url_pattern TEXT NOT NULL,
    selectors_json TEXT NOT NULL,
    schema_json TEXT,
    created_at TEXT NOT NULL,
    text TEXT NOT NULL,
    digest TEXT NOT NULL,
    UNIQUE (name, version),
    UNIQUE (name, digest)
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    spec_id INTEGER NOT NULL REFERENCES specs,
    started_at TEXT NOT NULL,
    finished_at TEXT,
    state TEXT NOT NULL DEFAULT 'running'
        CHECK (state IN ('running', 'succeeded', 'quarantined', 'failed')),
    pages_fetched INTEGER NOT NULL DEFAULT 0,
    pages_from_cache INTEGER NOT NULL DEFAULT 0,
    rows_extracted INTEGER NOT NULL DEFAULT 0,
    quarantined INTEGER NOT NULL DEFAULT 0,
    truncated TEXT,
    spec TEXT NOT NULL,
    crawl_id INTEGER,
    observed_at TEXT NOT NULL,
    rows_invalid INTEGER NOT NULL DEFAULT 0,
    rows_pending INTEGER NOT NULL DEFAULT 0,
    rows_withheld INTEGER NOT NULL DEFAULT 0,
    complete INTEGER NOT NULL DEFAULT 0,
    cause TEXT,
    reason TEXT,
    edition INTEGER REFERENCES editions,
    baseline_id INTEGER REFERENCES runs,
    applied INTEGER NOT NULL DEFAULT 0,
    -- The stage at work on the run. Found set while nobody holds the spec's lock, it has died.
    step TEXT
);
CREATE INDEX runs_by_spec ON runs (spec, id);
CREATE INDEX runs_running ON runs (spec) WHERE state = 'running';

CREATE TABLE crawls (
    id INTEGER PRIMARY KEY REFERENCES runs,
    spec TEXT NOT NULL,
    asked TEXT NOT NULL,
    started_at TEXT NOT NULL,
    manifest TEXT,
    result_json TEXT,
    fetched INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX crawls_by_spec ON crawls (spec, id);

-- manifest.jsonl by its SHA-256, packed like a snapshot. Retention deletes these.
CREATE TABLE manifests (
    sha256 TEXT PRIMARY KEY,
    body BLOB NOT NULL
);

-- How each page was last reached, which tells what lies behind a link that is forbidden later.
CREATE TABLE links (
    spec TEXT NOT NULL,
    url_id INTEGER NOT NULL,
    parent_id INTEGER NOT NULL,
    PRIMARY KEY (spec, url_id)
) WITHOUT ROWID;
CREATE INDEX links_by_parent ON links (spec, parent_id);

-- What the gate saw and said: a packed JSON document with stats, verdict and unreadable pages.
CREATE TABLE judgements (
    run_id INTEGER PRIMARY KEY REFERENCES runs,
    sha256 TEXT NOT NULL,
    body BLOB NOT NULL
);

CREATE TABLE approvals (
    run_id INTEGER PRIMARY KEY REFERENCES runs,
    rows_sha256 TEXT NOT NULL,
    reason TEXT NOT NULL,
    approved_at TEXT NOT NULL
);

-- What each of a spec's latest files was made from. Losing it costs only time.
CREATE TABLE builds (
    spec TEXT NOT NULL,
    name TEXT NOT NULL,
    inputs TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    signature TEXT NOT NULL,
    PRIMARY KEY (spec, name)
) WITHOUT ROWID;

-- A stage's error that no run records, such as a broken spec or a sink that is down.
CREATE TABLE troubles (
    spec TEXT NOT NULL,
    stage TEXT NOT NULL,
    message TEXT NOT NULL,
    since TEXT NOT NULL,
    PRIMARY KEY (spec, stage)
) WITHOUT ROWID;
