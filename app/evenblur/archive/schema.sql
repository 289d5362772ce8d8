-- Version 1. A later version adds a migration to database.py, so that this one still opens.

CREATE TABLE sources (
    id       INTEGER PRIMARY KEY,
    protocol TEXT NOT NULL,
    address  TEXT NOT NULL,
    UNIQUE (protocol, address)
);

CREATE TABLE recipes (
    id      INTEGER PRIMARY KEY,
    model   TEXT NOT NULL,  -- name/version
    options TEXT NOT NULL,  -- JSON
    UNIQUE (model, options)
);

CREATE TABLE items (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources,
    name      TEXT NOT NULL,               -- a BLOB where a file's name is not UTF-8
    gone      INTEGER NOT NULL DEFAULT 0,  -- the last whole listing lacked it
    latest    INTEGER REFERENCES results,  -- NULL until its content has a result
    written   TEXT,                        -- the stamp and finding last written back
    UNIQUE (source_id, name)
);

CREATE TABLE results (
    id             INTEGER PRIMARY KEY,
    item_id        INTEGER NOT NULL REFERENCES items,
    recipe_id      INTEGER NOT NULL REFERENCES recipes,
    stamp          TEXT NOT NULL,  -- of the content that was read
    scanned_at     TEXT NOT NULL,
    status         TEXT NOT NULL,  -- scored, error or skipped
    code           TEXT,
    detail         TEXT,
    format         TEXT,
    width          INTEGER,
    height         INTEGER,
    frames         INTEGER,
    study_uid      TEXT,
    series_uid     TEXT,
    instance_uid   TEXT,
    device         TEXT,
    usable         INTEGER,
    verdict        TEXT,
    reason         TEXT,
    blur           REAL,
    sharp_fraction REAL,
    valid_fraction REAL,
    measures       TEXT,  -- JSON
    scored_frames  INTEGER,
    usable_frames  INTEGER,
    best_frames    TEXT,  -- JSON
    evidence       BLOB,  -- what judging by another max_blur takes: see evidence.py
    UNIQUE (item_id, recipe_id)
);
