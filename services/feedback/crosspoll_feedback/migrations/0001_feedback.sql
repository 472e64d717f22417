CREATE TABLE feedback (
    user_id            text,
    -- The prediction's.
    id                 text,
    time               timestamptz NOT NULL,
    card_id            text NOT NULL,
    topic_key          text NOT NULL,
    category           text NOT NULL,
    confidence         double precision NOT NULL,
    outcome            text NOT NULL,
    evidence           text NOT NULL,
    rejection_reason   text,
    modification       text,
    response_time_ms   bigint,
    interaction_depth  integer NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW feedback_v1 AS
SELECT user_id, id AS prediction_id, time, card_id, topic_key, category, confidence, outcome,
       evidence, rejection_reason, modification, response_time_ms, interaction_depth
FROM feedback;
