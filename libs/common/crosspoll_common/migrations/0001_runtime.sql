-- The runtime's own tables. Every service has a copy in its schema.

CREATE TABLE partitions (
    number        smallint PRIMARY KEY,
    checkpoint    bigint NOT NULL DEFAULT 0,
    -- Which log the checkpoint is in, and a checksum of the event there, if it is known.
    log_identity  text,
    checksum      bigint,
    -- The event types that the service reads.
    inputs        text[] NOT NULL DEFAULT '{}',
    owner         text,
    -- New at each claim. A commit names it, so a former owner's commit fails.
    tenure        uuid,
    expires_at    timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 20);

INSERT INTO partitions (number) SELECT generate_series(0, 15);

CREATE TABLE members (
    name        text PRIMARY KEY,
    expires_at  timestamptz NOT NULL
);

CREATE TABLE states (
    user_id    text PRIMARY KEY,
    partition  smallint NOT NULL,
    position   bigint NOT NULL,
    version    integer NOT NULL,
    -- json, not jsonb, which would reorder keys and so change what the rules iterate over.
    state      json NOT NULL,
    seen       json NOT NULL,
    parked     jsonb,
    -- active, disabled or erased. An erased user's row is empty, and keeps late events out.
    standing   text NOT NULL,
    due_at     timestamptz,
    has_jobs   boolean NOT NULL
);

CREATE TABLE outbox (
    ordinal    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id         text NOT NULL,
    partition  smallint NOT NULL,
    subject    text NOT NULL,
    body       bytea NOT NULL
);

CREATE VIEW progress_v1 AS
SELECT number AS partition, checkpoint, log_identity, checksum, inputs,
       CASE WHEN expires_at > now() THEN owner END AS owner
FROM partitions;

CREATE VIEW positions_v1 AS SELECT user_id, position FROM states;

CREATE INDEX ON states (user_id) WHERE parked IS NOT NULL;

CREATE VIEW parked_v1 AS
SELECT user_id,
       (parked ->> 'sequence')::bigint AS sequence,
       parked ->> 'event_type' AS event_type,
       parked ->> 'error' AS error,
       (parked ->> 'since')::timestamptz AS since
FROM states
WHERE parked IS NOT NULL;
