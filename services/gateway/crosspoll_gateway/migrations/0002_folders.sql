-- A row for each watched folder. Its id is the watch's.
CREATE TABLE watches (
    user_id     text,
    id          text,
    time        timestamptz NOT NULL,
    url         text NOT NULL,
    inode       text NOT NULL,
    local_only  boolean NOT NULL,
    -- Null until it has been looked at.
    problems    text[],
    PRIMARY KEY (user_id, id)
);

-- A row's id is its watch's, a slash and its document's.
CREATE TABLE left_out (
    user_id      text,
    id           text,
    time         timestamptz NOT NULL,
    watch_id     text NOT NULL,
    document_id  text NOT NULL,
    -- Of a file that the person excluded.
    fingerprint  text,
    -- Of one that is unreadable.
    url          text,
    stamp        text,
    problem      text,
    PRIMARY KEY (user_id, id)
);

CREATE INDEX ON left_out (user_id, watch_id);

CREATE VIEW watched_folders_v1 AS
SELECT user_id, id, url, inode, local_only, problems,
       (SELECT count(fingerprint) FROM left_out
        WHERE (left_out.user_id, watch_id) = (watches.user_id, watches.id)) AS excluded
FROM watches;
