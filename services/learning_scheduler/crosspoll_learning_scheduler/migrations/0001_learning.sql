CREATE TABLE plans (
    user_id  text,
    -- Each user has one.
    id       text,
    time     timestamptz NOT NULL,
    tasks    jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE runs (
    user_id   text,
    id        text,
    -- When it started or, until then, when it was asked for.
    time      timestamptz NOT NULL,
    task      text NOT NULL,
    asked     boolean NOT NULL,
    status    text NOT NULL,
    ended_at  timestamptz,
    changes   jsonb,
    note      text,
    problem   text,
    PRIMARY KEY (user_id, id)
);

-- The latest skip of each task that has not started since.
CREATE TABLE skips (
    user_id      text,
    -- The task.
    id           text,
    time         timestamptz NOT NULL,
    reason       text NOT NULL,
    explanation  text NOT NULL,
    times        integer NOT NULL,
    retry_at     timestamptz NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW planned_tasks_v1 AS
SELECT user_id, planned.task, planned."dueAt" AS due_at, planned.failures
FROM plans, jsonb_to_recordset(tasks) AS planned (task text, "dueAt" timestamptz, failures integer);

CREATE VIEW learning_runs_v1 AS
SELECT user_id, id, time, task, asked, status, ended_at, coalesce(changes, '[]') AS changes,
       coalesce(note, '') AS note, coalesce(problem, '') AS problem
FROM runs;

CREATE VIEW learning_skips_v1 AS
SELECT user_id, id AS task, time, reason, explanation, times, retry_at FROM skips;
