CREATE TABLE verdicts (
    user_id         text,
    id              text,
    time            timestamptz NOT NULL,
    prediction_ids  text[] NOT NULL,
    attempt         integer NOT NULL,
    verdict         text NOT NULL,
    reason          text,
    checks          jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE sends (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    -- Null if the approval lapsed unsent.
    sent_at  timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW verdicts_v1 AS
SELECT user_id, id, time, prediction_ids, attempt, verdict, reason, checks FROM verdicts;

CREATE VIEW mutes_v1 AS
SELECT user_id, key AS topic_key, value ->> 'title' AS title, (value ->> 'since')::timestamptz AS since
FROM states, json_each(state -> 'mutes');

CREATE VIEW spend_v1 AS
SELECT user_id, key AS period, (value ->> 'spent')::bigint AS micro_usd,
       (value ->> 'ends_at')::timestamptz AS ends_at
FROM states, json_each(state #> '{ledger,periods}');
