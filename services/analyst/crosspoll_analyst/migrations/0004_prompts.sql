-- The built-in version of a prompt has no row.
CREATE TABLE prompt_versions (
    user_id      text,
    -- NAME-NUMBER
    id           text,
    time         timestamptz NOT NULL,
    version_id   text NOT NULL,
    prompt_name  text NOT NULL,
    number       integer NOT NULL,
    guidance     text NOT NULL,
    author       text NOT NULL,
    status       text NOT NULL,
    reason       text NOT NULL,
    -- These two are of its latest trial.
    against      integer,
    tally        jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW prompt_versions_v1 AS
SELECT user_id, version_id AS id, time, prompt_name, number AS version, guidance, author, status,
       reason, against, tally
FROM prompt_versions;

CREATE TABLE prompt_cases (
    user_id  text,
    -- USED_BY/CASE
    id       text,
    time     timestamptz NOT NULL,
    case_id  text NOT NULL,
    -- The name of the prompt whose rewriter read it, or the id of the trial that tested on it.
    used_by  text NOT NULL,
    PRIMARY KEY (user_id, id)
);
