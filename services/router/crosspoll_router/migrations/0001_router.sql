CREATE TABLE cards (
    user_id         text,
    id              text,
    time            timestamptz NOT NULL,
    prediction      jsonb NOT NULL,
    -- The verdict that made the row.
    event_id        text NOT NULL,
    correlation_id  text NOT NULL,
    -- held, suppressed or merged; or open, snoozed, withdrawn, or an outcome.
    stage           text NOT NULL,
    tier            text,
    merged_into     text,
    reason          text,
    explanation     text,
    channels        text[],
    delivered_at    timestamptz,
    received_at     timestamptz,
    seen_at         timestamptz,
    snoozed_until   timestamptz,
    responded_at    timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW cards_v1 AS
SELECT user_id, id, time, prediction, event_id, correlation_id, stage, tier, merged_into, reason,
       explanation, channels, delivered_at, received_at, seen_at, snoozed_until, responded_at,
       (prediction ->> 'timestamp')::timestamptz AS made_at
FROM cards;
