-- Version 2. A later version adds to migration.py, so that this one still opens.

CREATE TABLE sources (
    id        INTEGER PRIMARY KEY,
    protocol  TEXT NOT NULL,
    address   TEXT NOT NULL,
    looked_at REAL,  -- when a scan last finished listing it, in seconds since 1970
    stored_at REAL,  -- likewise, when one last stored a result
    UNIQUE (protocol, address)
);

CREATE TABLE recipes (
    id         INTEGER PRIMARY KEY,
    model      TEXT NOT NULL,  -- name/version
    area_model TEXT NOT NULL,  -- likewise; empty with area=full, and for results of version 1
    options    TEXT NOT NULL,  -- JSON
    max_blur   REAL NOT NULL,  -- by which its results are judged
    UNIQUE (model, area_model, options)
);

CREATE TABLE items (
    id        INTEGER PRIMARY KEY,
    source_id INTEGER NOT NULL REFERENCES sources,
    name      TEXT NOT NULL,               -- a BLOB where a file's name is not UTF-8
    parent    TEXT NOT NULL,               -- its folder's path, or in an archive its study's UID
    gone      INTEGER NOT NULL DEFAULT 0,  -- the last whole listing lacked it
    latest    INTEGER REFERENCES results,  -- NULL until its content has a result
    outdated  INTEGER NOT NULL DEFAULT 0,  -- a scan is to replace `latest` by another recipe's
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
    fault          TEXT,     -- what makes a still unusable at any max_blur
    moved          INTEGER,  -- whether a still's blur comes from motion
    sharp_fraction REAL,
    valid_fraction REAL,
    measures       TEXT,     -- JSON
    scored_frames  INTEGER,  -- this and the next four are a video's
    usable_frames  INTEGER,
    median_frame   INTEGER,  -- the frame whose blur is the video's
    stretches      TEXT,     -- JSON
    best_frames    TEXT,     -- JSON
    -- These two serve to judge by another max_blur. They come last, so that other reads skip them.
    parts          BLOB,     -- a PART of result.py for each part of a still
    frame_records  BLOB,     -- a RECORD of operations/frames.py for each scored frame of a video
    UNIQUE (item_id, recipe_id)
);

-- What people said of a picture in the live report.
CREATE TABLE marks (
    item_id INTEGER NOT NULL REFERENCES items,
    frame   INTEGER NOT NULL,
    stamp   TEXT NOT NULL,  -- of the content that they saw; a file's lacks the change time
    label   TEXT NOT NULL,  -- keep or retake
    PRIMARY KEY (item_id, frame)
);

-- The triggers at the end derive the remaining tables from those above, in the same transaction.
-- With them, no question about a million items has to read a million results.

-- A short row for each item that is not gone.
CREATE TABLE present (
    item_id   INTEGER PRIMARY KEY REFERENCES items,
    recipe_id INTEGER NOT NULL,  -- 0 while it waits
    status    TEXT NOT NULL,     -- its latest result's, or waiting
    reason    TEXT NOT NULL,     -- its reason or its code; empty if it is usable or waits
    blur      REAL,
    lost      REAL,              -- the share of a video's frames that is not usable
    study     TEXT,              -- its study's UID, or else its folder; NULL if it is skipped
    folder    TEXT,
    device    TEXT
);
CREATE INDEX present_by_study ON present (study);
CREATE INDEX present_by_reason ON present (status, reason, blur);
CREATE INDEX present_by_blur ON present (blur);
CREATE INDEX present_videos ON present (lost) WHERE lost NOT NULL;

-- How many rows of `present` each recipe, study, folder and device has.
CREATE TABLE tallies (
    kind, name, status, reason,
    items INTEGER NOT NULL,
    PRIMARY KEY (kind, name, status, reason)
) WITHOUT ROWID;

-- Each study that has ever had a result. A change to its items gives it the next revision.
CREATE TABLE studies (
    name     TEXT PRIMARY KEY,
    revision INTEGER UNIQUE
);

-- Revisions never fall behind the clock's microseconds, so that a poller's cursor also works on a
-- database that has been restored or made anew.
CREATE VIEW next_revision AS
SELECT max(
    (SELECT coalesce(max(revision), 0) + 1 FROM studies),
    CAST(strftime('%s') AS INTEGER) * 1000000);

CREATE VIEW to_present AS
SELECT items.id AS item_id,
    iif(outdated, 0, coalesce(recipe_id, 0)),
    iif(outdated, 'waiting', coalesce(status, 'waiting')),
    iif(outdated, '', coalesce(code, reason, '')),
    iif(outdated, NULL, blur),
    iif(outdated, NULL, 1 - 1.0 * usable_frames / scored_frames),
    iif(status = 'skipped', NULL, coalesce(nullif(study_uid, ''), nullif(parent, ''))),
    iif(status = 'skipped' OR protocol != 'folder', NULL, parent),
    nullif(device, '')
FROM items CROSS JOIN sources ON sources.id = source_id LEFT JOIN results ON results.id = latest
WHERE NOT gone;

CREATE VIEW to_tally AS
SELECT item_id, 'recipe' AS kind, recipe_id AS name, status, reason FROM present
UNION ALL SELECT item_id, 'study', study, status, reason FROM present WHERE study NOT NULL
UNION ALL SELECT item_id, 'folder', folder, status, reason FROM present WHERE folder NOT NULL
UNION ALL SELECT item_id, 'device', device, status, reason FROM present WHERE device NOT NULL;

CREATE TRIGGER item_added AFTER INSERT ON items BEGIN
    INSERT INTO present SELECT * FROM to_present WHERE item_id = NEW.id;
END;

CREATE TRIGGER item_changed AFTER UPDATE OF latest, outdated, gone ON items BEGIN
    DELETE FROM present WHERE item_id = NEW.id;
    INSERT INTO present SELECT * FROM to_present WHERE item_id = NEW.id;
END;

CREATE TRIGGER counted_in AFTER INSERT ON present BEGIN
    INSERT INTO tallies
    SELECT kind, name, status, reason, 1 FROM to_tally WHERE item_id = NEW.item_id
    ON CONFLICT DO UPDATE SET items = items + 1;
    INSERT INTO studies (name) SELECT NEW.study WHERE NEW.study NOT NULL AND NEW.status != 'waiting'
    ON CONFLICT DO NOTHING;
    UPDATE studies SET revision = (SELECT * FROM next_revision) WHERE name = NEW.study;
END;

CREATE TRIGGER counted_out BEFORE DELETE ON present BEGIN
    INSERT INTO tallies
    SELECT kind, name, status, reason, -1 FROM to_tally WHERE item_id = OLD.item_id
    ON CONFLICT DO UPDATE SET items = items - 1;
    UPDATE studies SET revision = (SELECT * FROM next_revision) WHERE name = OLD.study;
END;
