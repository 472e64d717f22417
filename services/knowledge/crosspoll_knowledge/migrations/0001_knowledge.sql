-- A row for each edition that can be found. Its id is the edition's.
CREATE TABLE documents (
    user_id       text NOT NULL,
    id            text NOT NULL,
    time          timestamptz NOT NULL,
    document_id   text NOT NULL,
    kind          text NOT NULL,
    origin        text NOT NULL,
    title         text NOT NULL,
    url           text NOT NULL,
    publisher     text NOT NULL,
    folder        text NOT NULL,
    digest        text NOT NULL,
    size          integer NOT NULL,
    passages      integer NOT NULL,
    published_at  timestamptz,
    local_only    boolean NOT NULL,
    about         text[] NOT NULL,
    warnings      text[] NOT NULL,
    summary_kind  text NOT NULL,
    pack          text NOT NULL,
    topic         text NOT NULL,
    footprint     integer NOT NULL,
    confirmed_at  timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE INDEX ON documents (user_id, document_id);
CREATE INDEX ON documents USING gin (about);

-- When a learned document was last evidence. Its id is the document's, so it outlasts an edition.
CREATE TABLE uses (
    user_id  text NOT NULL,
    id       text NOT NULL,
    time     timestamptz NOT NULL,
    PRIMARY KEY (user_id, id)
);

-- One row for each person: those of their learning settings that a look-up needs.
CREATE TABLE settings (
    user_id                 text NOT NULL,
    id                      text NOT NULL,
    time                    timestamptz NOT NULL,
    steer                   boolean NOT NULL,
    half_life_days          double precision NOT NULL,
    finance_half_life_days  double precision NOT NULL,
    stale_below             double precision NOT NULL,
    PRIMARY KEY (user_id, id)
);

-- A row's id is its edition, a slash and its place.
CREATE TABLE passages (
    user_id  text NOT NULL,
    id       text NOT NULL,
    time     timestamptz NOT NULL,
    edition  text NOT NULL,
    place    integer NOT NULL,
    origin   text NOT NULL,
    -- The title and the headings above it, which are searched with it.
    context  text NOT NULL,
    text     text NOT NULL,
    model    text NOT NULL,
    -- A plain array, so that the table needs no extension and suits any model. See vectors.py.
    vector   integer[],
    PRIMARY KEY (user_id, id)
) WITH (toast_tuple_target = 8160);

-- The owner and the origin are among the words, so that a search visits no other rows.
CREATE FUNCTION words_of(owner text, origin text, context text, body text) RETURNS tsvector
IMMUTABLE PARALLEL SAFE
RETURN strip(to_tsvector('english', context || ' ' || body))
    || array_to_tsvector(ARRAY[origin || '@' || owner]);

CREATE INDEX ON passages USING gin (words_of(user_id, origin, context, text))
WITH (gin_pending_list_limit = 256);
CREATE INDEX ON passages (user_id, edition, place);
CREATE INDEX ON passages (user_id, origin);
CREATE INDEX ON passages (model);

CREATE VIEW documents_v1 AS
SELECT user_id, document_id AS id, id AS edition, kind, origin, title, url, publisher, folder,
       digest, size, passages, published_at, time AS held_since, local_only, about, warnings,
       summary_kind, pack, topic, footprint,
       CASE summary_kind
           WHEN 'news' THEN coalesce(published_at, time)
           WHEN 'web' THEN coalesce(confirmed_at, time)
       END AS fresh_since,
       (SELECT time FROM uses WHERE (uses.user_id, uses.id) = (d.user_id, d.document_id)) AS used_at
FROM documents AS d;

CREATE VIEW passages_v1 AS SELECT user_id, edition, place, text FROM passages;
