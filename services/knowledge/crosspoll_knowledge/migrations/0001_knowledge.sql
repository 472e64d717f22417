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
    PRIMARY KEY (user_id, id)
);

CREATE INDEX ON documents (user_id, document_id);
CREATE INDEX ON documents USING gin (about);

-- A row's id is its edition, a slash and its place.
CREATE TABLE passages (
    user_id  text NOT NULL,
    id       text NOT NULL,
    time     timestamptz NOT NULL,
    edition  text NOT NULL,
    place    integer NOT NULL,
    -- The title and the headings above it, which are searched with it.
    context  text NOT NULL,
    text     text NOT NULL,
    model    text NOT NULL,
    -- A plain array, so that the table needs no extension and suits any model. See vectors.py.
    vector   integer[],
    PRIMARY KEY (user_id, id)
) WITH (toast_tuple_target = 8160);

-- The owner is among the words, so that a search visits nobody else's rows.
CREATE FUNCTION words_of(owner text, context text, body text) RETURNS tsvector
IMMUTABLE PARALLEL SAFE
RETURN strip(to_tsvector('english', context || ' ' || body)) || array_to_tsvector(ARRAY['@' || owner]);

CREATE INDEX ON passages USING gin (words_of(user_id, context, text))
WITH (gin_pending_list_limit = 256);
CREATE INDEX ON passages (user_id, edition, place);
CREATE INDEX ON passages (model);

CREATE VIEW documents_v1 AS
SELECT user_id, document_id AS id, id AS edition, kind, origin, title, url, publisher, folder,
       digest, size, passages, published_at, time AS held_since, local_only, about, warnings
FROM documents;

CREATE VIEW passages_v1 AS SELECT user_id, edition, place, text FROM passages;
