CREATE TABLE hooks (
    user_id      text,
    id           text,
    time         timestamptz NOT NULL,
    happened_at  timestamptz NOT NULL,
    event        text NOT NULL,
    plugin       text NOT NULL,
    command      text NOT NULL,
    outcome      text,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW hooks_v1 AS
SELECT user_id, id, time AS reported_at, happened_at AS time, event, plugin, command, outcome
FROM hooks;

CREATE TABLE decisions (
    user_id     text,
    -- The decision's, the hook's or the card's.
    id          text,
    time        timestamptz NOT NULL,
    decided_at  timestamptz NOT NULL,
    plugin      text NOT NULL,
    kind        text NOT NULL,
    level       text,
    answer      text,
    reason      text NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW decisions_v1 AS
SELECT user_id, id, decided_at AS time, plugin, kind, level, answer, reason FROM decisions;

CREATE VIEW preferences_v1 AS
SELECT user_id, value::jsonb AS preference FROM states, json_each(state #> '{tastes,known}')
UNION ALL
SELECT user_id, value::jsonb FROM states, json_each(state #> '{chains,known}');

CREATE VIEW autonomy_v1 AS
SELECT user_id, trust.*
FROM states, json_each(state #> '{autonomy,kinds}'), json_to_record(value) AS trust (
    plugin text, kind text, level text, reason text, granted text,
    confidence double precision, confirmations integer, rejections integer
);

CREATE VIEW learning_v1 AS
SELECT user_id,
       (state ->> 'reset_at')::timestamptz AS reset_at,
       state #>> '{distiller,problem}' AS problem
FROM states;
