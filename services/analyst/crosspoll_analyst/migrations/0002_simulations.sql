CREATE TABLE simulations (
    user_id   text,
    -- CASE/SIMULATION
    id        text,
    time      timestamptz NOT NULL,
    question  text NOT NULL,
    status    text NOT NULL,
    -- What its model calls are counted under, those of its chat too.
    origin    jsonb,
    terms     jsonb,
    progress  jsonb,
    report    jsonb,
    problem   text,
    ended_at  timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE simulation_messages (
    user_id  text,
    -- CASE/SIMULATION/MESSAGE
    id       text,
    time     timestamptz NOT NULL,
    message  text NOT NULL,
    -- Both are null until it is answered.
    reply    text,
    problem  text,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW simulations_v1 AS
SELECT user_id, split_part(id, '/', -1) AS id, regexp_replace(id, '/[^/]*$', '') AS case_id,
       time, question, status, progress, report, coalesce(problem, '') AS problem, ended_at
FROM simulations;

CREATE VIEW simulation_messages_v1 AS
SELECT user_id, split_part(id, '/', -1) AS id, split_part(id, '/', -2) AS simulation_id,
       time, message, coalesce(reply, '') AS reply, coalesce(problem, '') AS problem
FROM simulation_messages;
