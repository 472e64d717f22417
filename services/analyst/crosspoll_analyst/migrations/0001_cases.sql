CREATE TABLE cases (
    user_id      text,
    id           text,
    time         timestamptz NOT NULL,
    inquiry      jsonb NOT NULL,
    brief        jsonb,
    -- open, answered or refused
    status       text NOT NULL,
    reason       text,
    route        jsonb,
    answer       jsonb,
    answered_at  timestamptz,
    rating       smallint,
    comment      text,
    edited       text,
    PRIMARY KEY (user_id, id)
);

CREATE INDEX ON cases (user_id, time DESC);

CREATE VIEW cases_v1 AS
SELECT user_id, id, time, inquiry ->> 'question' AS question, inquiry, brief, status, reason,
       route, answer, answered_at, rating, comment, edited,
       to_tsvector(
           'english', concat_ws(' ', inquiry ->> 'question', answer ->> 'summary', edited)
       ) AS words
FROM cases;

CREATE TABLE steps (
    user_id  text,
    -- The case's id, a slash, and the event's.
    id       text,
    time     timestamptz NOT NULL,
    case_id  text NOT NULL,
    step     text NOT NULL,
    result   jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE INDEX ON steps (user_id, case_id);

CREATE VIEW steps_v1 AS
SELECT user_id, case_id, split_part(id, '/', 2) AS id, time, step, result FROM steps;
