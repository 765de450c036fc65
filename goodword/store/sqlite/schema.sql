CREATE TABLE records (
    collection TEXT NOT NULL,
    key TEXT NOT NULL,
    time_ms INTEGER NOT NULL,
    grouped_by TEXT NOT NULL,
    writer TEXT,
    unresolved INTEGER NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (collection, key)
);
CREATE INDEX records_by_group ON records (collection, grouped_by, time_ms, key);
CREATE INDEX records_unresolved ON records (collection, time_ms, key) WHERE unresolved;
CREATE INDEX records_by_time ON records (collection, time_ms, key);
CREATE INDEX records_by_writer ON records (collection, writer) WHERE writer IS NOT NULL;

CREATE TABLE mentions (
    -- In time order: see queries.py.
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    time_ms INTEGER NOT NULL,
    brand TEXT NOT NULL,
    person TEXT NOT NULL,
    label TEXT,
    revision INTEGER NOT NULL,
    mark INTEGER NOT NULL,
    queue TEXT,
    reach INTEGER NOT NULL,
    body TEXT NOT NULL,
    -- The text index needs them again to delete a row.
    terms TEXT NOT NULL,
    -- Not a division, which would round a time before 1970 up.
    hour_ms INTEGER AS (time_ms - (time_ms % 3600000 + 3600000) % 3600000)
);
CREATE INDEX mentions_by_time ON mentions (time_ms, key);
CREATE INDEX mentions_by_brand ON mentions (brand, time_ms, key);
CREATE INDEX mentions_by_person ON mentions (brand, person, time_ms, key);
CREATE INDEX complaints_by_reach ON mentions (queue, reach, time_ms, key, brand) WHERE queue IS NOT NULL;

-- Filled once a write and not by a trigger, since FTS5 flushes at the end of each statement.
CREATE VIRTUAL TABLE search USING fts5(
    terms, content = '', columnsize = 0, detail = none, tokenize = "ascii tokenchars '_'"
);

-- A row for each removal whose words the text index may still hold.
CREATE TABLE untidy (flag INTEGER PRIMARY KEY);

CREATE TABLE tombstones (key TEXT PRIMARY KEY) WITHOUT ROWID;

-- Kept by triggers, so that no write or crash can set the counts apart from the mentions.
CREATE TABLE hours (
    brand TEXT NOT NULL,
    start_ms INTEGER NOT NULL,
    label TEXT NOT NULL,
    mentions INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (brand, start_ms, label)
) WITHOUT ROWID;

CREATE TRIGGER count_mention AFTER INSERT ON mentions BEGIN
    INSERT INTO hours VALUES (new.brand, new.hour_ms, coalesce(new.label, 'unscored'), 1, new.mark)
    ON CONFLICT DO UPDATE SET mentions = mentions + 1, checksum = checksum + new.mark;
END;

CREATE TRIGGER uncount_mention AFTER DELETE ON mentions BEGIN
    UPDATE hours SET mentions = mentions - 1, checksum = checksum - old.mark
    WHERE (brand, start_ms, label) = (old.brand, old.hour_ms, coalesce(old.label, 'unscored'));
    INSERT INTO search (search, rowid, terms) VALUES ('delete', old.id, old.terms);
END;
