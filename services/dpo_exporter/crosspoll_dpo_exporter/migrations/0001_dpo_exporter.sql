-- What a card may have been made from, until an answer shows that it is worth keeping.
CREATE TABLE frames (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    built    jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE inferences (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    request  jsonb NOT NULL,
    hosted   boolean,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE answers (
    user_id   text,
    -- The feedback's.
    id        text,
    time      timestamptz NOT NULL,
    card_id   text NOT NULL,
    -- Its place in a merged card.
    part      integer NOT NULL,
    feedback  jsonb NOT NULL,
    -- These stay null for an answer that says nothing of its card's words.
    number    bigint,
    prompt    jsonb,
    PRIMARY KEY (user_id, id)
);

CREATE INDEX ON answers (user_id, card_id);

CREATE TABLE batches (
    user_id     text,
    id          text,
    time        timestamptz NOT NULL,
    scheduled   boolean NOT NULL,
    oldest      timestamptz NOT NULL,
    manifest    jsonb NOT NULL,
    document    text NOT NULL,
    local_only  jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE trainings (
    user_id     text,
    id          text,
    time        timestamptz NOT NULL,
    scheduled   boolean NOT NULL,
    started_at  timestamptz,
    pairs       integer,
    comparison  jsonb,
    -- A column for each ending, so that a report which comes late cannot undo the one that counted.
    promoted    text,
    declined    text,
    problem     text,
    cancelled   boolean,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW answered_cards_v1 AS
SELECT user_id, card_id, time, number, prompt FROM answers;

CREATE VIEW batches_v1 AS
SELECT user_id, id, time, scheduled, oldest, manifest, document, local_only FROM batches;

CREATE VIEW trainings_v1 AS
SELECT user_id, id, time, scheduled, pairs, comparison, promoted AS adapter,
       coalesce(declined, problem, '') AS detail,
       CASE WHEN promoted IS NOT NULL THEN 'promoted'
            WHEN declined IS NOT NULL THEN 'declined'
            WHEN problem IS NOT NULL THEN 'failed'
            WHEN cancelled THEN 'cancelled'
            WHEN started_at IS NOT NULL THEN 'training'
            ELSE 'queued' END AS status
FROM trainings;

CREATE VIEW refinement_v1 AS
SELECT user_id,
       (state #> '{refining,twins}')::jsonb AS twins,
       (state #> '{refining,serving}')::jsonb AS serving,
       (state #> '{sharing,local_only}')::jsonb AS local_only
FROM states;
