-- Crawls whose pages are no longer promised. Those of every other crawl must be stored.
CREATE TABLE pruned_crawls (
    crawl_id INTEGER PRIMARY KEY REFERENCES crawls,
    pruned_at TEXT NOT NULL
);

-- Snapshots that retention would keep, but that are known not to be here, as after an import.
CREATE TABLE written_off (
    sha256 TEXT PRIMARY KEY
) WITHOUT ROWID;
