CREATE TABLE predictions (
    user_id         text,
    id              text,
    time            timestamptz NOT NULL,
    prediction      jsonb NOT NULL,
    correlation_id  text NOT NULL,
    withdrawn_at    timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE activities (
    user_id      text,
    id           text,
    time         timestamptz NOT NULL,
    happened_at  timestamptz NOT NULL,
    activity     jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE inferences (
    user_id            text,
    id                 text,
    time               timestamptz NOT NULL,
    attempts           jsonb NOT NULL,
    problem            text NOT NULL,
    embedding_problem  text NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW activities_v1 AS SELECT user_id, id, happened_at, activity FROM activities;

CREATE VIEW inferences_v1 AS
SELECT user_id, id, time, attempts, problem, embedding_problem FROM inferences;

CREATE VIEW routines_v1 AS
SELECT user_id,
       (state #> '{habits,patterns}')::jsonb AS patterns,
       (state #> '{habits,paused}')::jsonb AS paused,
       state #> '{habits,relearning}' IS NOT NULL AS learning
FROM states;

CREATE VIEW twins_v1 AS
SELECT user_id, (state #>> '{twin,stopped_until}')::timestamptz AS stopped_until FROM states;

CREATE VIEW predictions_v1 AS
SELECT user_id, id, time, prediction, correlation_id, withdrawn_at FROM predictions;
