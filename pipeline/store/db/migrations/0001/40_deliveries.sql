-- A sink as one spec uses it. A history that has to be written anew gets a further row.
CREATE TABLE destinations (
    id INTEGER PRIMARY KEY,
    spec TEXT NOT NULL,
    -- A digest of where it is, which holds no secret and not the workspace's own path.
    identity TEXT NOT NULL,
    mode TEXT NOT NULL,
    sink TEXT NOT NULL,
    -- A log of changes starts with the whole table as of this run.
    first_run INTEGER NOT NULL,
    -- The sink's own note of how we left it, and its file's size and times at that moment.
    memo TEXT,
    signature TEXT,
    -- It holds rows of runs that a restore took from this database.
    ahead INTEGER NOT NULL DEFAULT 0,
    restored_at TEXT
);
CREATE INDEX destinations_by_identity ON destinations (identity, spec, mode);

-- What one run sends to one destination. The first `sent` entries have arrived.
CREATE TABLE plans (
    id INTEGER PRIMARY KEY,
    destination_id INTEGER NOT NULL REFERENCES destinations,
    run_id INTEGER NOT NULL REFERENCES runs,
    -- NULL until the entries are worked out.
    total INTEGER,
    sent INTEGER NOT NULL DEFAULT 0,
    -- The entries are all the valid rows of the run, and so are not listed in `plan_entries`.
    whole INTEGER NOT NULL DEFAULT 0,
    batch INTEGER,
    finished INTEGER NOT NULL DEFAULT 0,
    delivered_at TEXT
);
CREATE INDEX plans_by_destination ON plans (destination_id, finished, run_id);
CREATE INDEX plans_by_run ON plans (run_id);

CREATE TABLE plan_entries (
    plan_id INTEGER NOT NULL REFERENCES plans,
    position INTEGER NOT NULL,
    change TEXT NOT NULL,
    row_key TEXT NOT NULL,
    version_id INTEGER,
    -- In place of a version, for the removal of a row that only the sink knew.
    data_json TEXT,
    old_json TEXT,
    change_id INTEGER,
    PRIMARY KEY (plan_id, position)
) WITHOUT ROWID;

-- Rows that a sink got from runs which a restore took away. No data: the row was removed.
CREATE TABLE rows_ahead (
    destination_id INTEGER NOT NULL REFERENCES destinations,
    row_key TEXT NOT NULL,
    observed_at TEXT NOT NULL,
    data_json TEXT,
    PRIMARY KEY (destination_id, row_key, observed_at)
) WITHOUT ROWID;

-- An event's id counts how often the same change happened before.
CREATE INDEX changes_by_versions ON changes (new_version, old_version);

CREATE VIEW deliveries AS
SELECT run_id, sink, row_key, max(delivered_at) AS delivered_at FROM (
    SELECT p.run_id, d.sink, e.row_key, p.delivered_at
    FROM plans AS p
    JOIN destinations AS d ON d.id = p.destination_id
    JOIN plan_entries AS e ON e.plan_id = p.id AND e.position <= p.sent
    UNION ALL
    SELECT p.run_id, d.sink, v.row_key, p.delivered_at
    FROM plans AS p
    JOIN destinations AS d ON d.id = p.destination_id
    JOIN runs AS r ON r.id = p.run_id
    JOIN row_spans AS s ON s.spec = r.spec AND s.since <= r.edition AND s.until > r.edition
    JOIN row_versions AS v ON v.id = s.version_id
    WHERE p.whole AND p.finished AND v.valid
)
GROUP BY run_id, sink, row_key;
