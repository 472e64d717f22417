CREATE TABLE cards (
    user_id         text,
    id              text,
    time            timestamptz NOT NULL,
    -- It is only ever read whole, and json is much cheaper to write than jsonb.
    prediction      json NOT NULL,
    made_at         timestamptz NOT NULL,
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
    attempt         integer,
    push_problem    text,
    wanted_at       timestamptz,
    -- Of its action.
    result          jsonb,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW cards_v1 AS
SELECT user_id, id, time, prediction::jsonb, made_at, event_id, correlation_id, stage, tier,
       merged_into, reason, explanation, channels, delivered_at, received_at, seen_at,
       snoozed_until, responded_at, attempt, push_problem, wanted_at, result
FROM cards;

CREATE VIEW channels_v1 AS
SELECT user_id,
       key AS channel,
       value #>> '{pairing,kind}' AS kind,
       value #>> '{pairing,label}' AS label,
       value #>> '{pairing,carries}' AS carries,
       value #>> '{pairing,sealedOptions}' AS sealed_options,
       (value #>> '{pairing,trusted}')::boolean AS trusted,
       (value ->> 'taken_at')::timestamptz AS taken_at,
       value ->> 'problem' AS problem,
       (value ->> 'gone')::boolean AS gone
FROM states, json_each(state -> 'channels');
