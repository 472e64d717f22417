CREATE TABLE predictions (
    user_id         text,
    id              text,
    time            timestamptz NOT NULL,
    prediction      jsonb NOT NULL,
    correlation_id  text NOT NULL,
    withdrawn_at    timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW predictions_v1 AS
SELECT user_id, id, time, prediction, correlation_id, withdrawn_at FROM predictions;
