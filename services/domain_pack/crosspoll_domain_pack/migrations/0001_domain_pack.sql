CREATE TABLE price_ranges (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    stated   jsonb NOT NULL,
    -- Null until its day has passed.
    outcome  jsonb,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW price_ranges_v1 AS
SELECT user_id, time AS stated_at, stated ->> 'ticker' AS ticker,
       (stated ->> 'horizonDays')::integer AS horizon_days, outcome ->> 'verdict' AS verdict,
       stated, outcome
FROM price_ranges;

CREATE VIEW watchlist_v1 AS
SELECT user_id, key AS ticker, (value -> 'quote')::jsonb AS quote,
       (value ->> 'checked_at')::timestamptz AS checked_at, value ->> 'problem' AS problem,
       (value ->> 'is_unknown')::boolean AS is_unknown,
       (value #>> '{errand,due}')::timestamptz AS next_check_at
FROM states, json_each(state -> 'watched');
