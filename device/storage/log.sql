-- Format 1. Apart from the people, so that a failing log never keeps an owner out.

CREATE TABLE events (
    serial INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL,
    person TEXT,
    person_id TEXT,
    score REAL,
    threshold REAL
);

-- Outlives the events, which are bounded. A margin is a score less its threshold.
CREATE TABLE entries (
    person_id TEXT PRIMARY KEY,
    last_at REAL NOT NULL,
    recogniser_id TEXT NOT NULL,
    count INTEGER NOT NULL,
    usual_margin REAL NOT NULL,
    recent_margin REAL NOT NULL
);
