-- Each file that a spec's pages have linked to: see `pipeline.store.media.MediaFile`.
CREATE TABLE media (
    spec TEXT NOT NULL,
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    page TEXT NOT NULL,
    position INTEGER NOT NULL,
    picture INTEGER NOT NULL,
    links INTEGER NOT NULL,
    crawl_id INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT,
    failures INTEGER NOT NULL,
    retry_at TEXT,
    stem TEXT,
    revision INTEGER NOT NULL,
    path TEXT,
    kind TEXT,
    content_type TEXT,
    size INTEGER,
    sha256 TEXT,
    fetched_at TEXT,
    signature TEXT,
    address TEXT,
    etag TEXT,
    last_modified TEXT,
    PRIMARY KEY (spec, key),
    UNIQUE (spec, stem)
);
CREATE INDEX media_by_content ON media (spec, sha256);
CREATE INDEX media_by_revision ON media (spec, revision);
CREATE INDEX media_amiss ON media (spec) WHERE outcome != 'ok';
