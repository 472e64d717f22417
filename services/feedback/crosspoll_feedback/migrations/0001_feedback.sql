CREATE TABLE feedback (
    user_id            text,
    -- The prediction's.
    id                 text,
    time               timestamptz NOT NULL,
    card_id            text NOT NULL,
    topic_key          text NOT NULL,
    title              text NOT NULL,
    category           text NOT NULL,
    kind               text NOT NULL,
    confidence         double precision NOT NULL,
    terms              jsonb NOT NULL,
    tests_confidence   boolean NOT NULL,
    outcome            text NOT NULL,
    evidence           text NOT NULL,
    rejection_reason   text,
    modification       text,
    response_time_ms   bigint,
    interaction_depth  integer NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE refits (
    user_id    text,
    id         text,
    time       timestamptz NOT NULL,
    judgement  jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW feedback_v1 AS
SELECT user_id, id AS prediction_id, time, card_id, topic_key, title, category, confidence,
       tests_confidence, outcome, evidence, rejection_reason, modification, response_time_ms,
       interaction_depth
FROM feedback;

CREATE VIEW refits_v1 AS SELECT user_id, time, judgement FROM refits;

CREATE VIEW calibrations_v1 AS
SELECT user_id,
       (state #> '{calibrator,in_use}')::jsonb AS in_use,
       (state #>> '{calibrator,predictions}')::integer AS since_refit,
       state #> '{calibrator,challenge}' IS NOT NULL AS is_challenged
FROM states;
