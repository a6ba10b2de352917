-- Format 1. Times are Unix seconds. Ids are UUIDs, so that readers can be merged.

CREATE TABLE key_check (sealed BLOB NOT NULL);

CREATE TABLE schedules (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    hours TEXT NOT NULL,
    changed_at REAL NOT NULL
);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    admin INTEGER NOT NULL,
    enabled INTEGER NOT NULL,
    valid_from REAL,
    valid_until REAL,
    schedule_id TEXT REFERENCES schedules,
    enrolled_at REAL NOT NULL,
    changed_at TEXT NOT NULL -- JSON: when each detail was last set, if ever
);

CREATE TABLE palms (
    id TEXT PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    side TEXT
);
CREATE INDEX palms_by_person ON palms (person_id);

-- A frame never changes, so a template derived from it can never be stale.
CREATE TABLE frames (
    id TEXT PRIMARY KEY,
    palm_id TEXT NOT NULL REFERENCES palms ON DELETE CASCADE,
    added_at REAL NOT NULL,
    crop BLOB NOT NULL
);
CREATE INDEX frames_by_palm ON frames (palm_id, added_at, id);

CREATE TABLE templates (
    frame_id TEXT NOT NULL REFERENCES frames ON DELETE CASCADE,
    recogniser_id TEXT NOT NULL,
    template BLOB NOT NULL,
    PRIMARY KEY (frame_id, recogniser_id)
);

-- Of people and of palms.
CREATE TABLE tombstones (id TEXT PRIMARY KEY, removed_at REAL NOT NULL);

-- What a running reader follows, to reload only the palms that changed.
CREATE TABLE palm_changes (serial INTEGER PRIMARY KEY, palm_id TEXT NOT NULL);
CREATE TRIGGER palm_added AFTER INSERT ON palms
    BEGIN INSERT INTO palm_changes (palm_id) VALUES (new.id); END;
CREATE TRIGGER palm_changed AFTER UPDATE ON palms
    BEGIN INSERT INTO palm_changes (palm_id) VALUES (old.id); END;
CREATE TRIGGER palm_removed AFTER DELETE ON palms
    BEGIN INSERT INTO palm_changes (palm_id) VALUES (old.id); END;

-- A stack: the last row is active, and below the first lies the built-in model.
CREATE TABLE models (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    version INTEGER NOT NULL,
    bundle_sha256 TEXT NOT NULL,
    signer BLOB NOT NULL,
    installed_at REAL NOT NULL,
    card BLOB NOT NULL,  -- with the reader's own calibration in place of the bundle's
    weights BLOB NOT NULL
);

-- Raw Ed25519 keys whose bundles may be installed.
CREATE TABLE trusted_keys (
    public_key BLOB PRIMARY KEY,
    name TEXT NOT NULL,
    trusted_at REAL NOT NULL
);
