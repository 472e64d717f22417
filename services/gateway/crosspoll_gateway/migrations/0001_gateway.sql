CREATE TABLE users (
    user_id      text,
    id           text,
    time         timestamptz NOT NULL,
    operator     boolean NOT NULL,
    disabled_at  timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE tokens (
    user_id     text,
    -- The token's hash.
    id          text,
    time        timestamptz NOT NULL,
    scope       text NOT NULL,
    holder      text NOT NULL,
    expires_at  timestamptz,
    details     jsonb NOT NULL,
    revoked_at  timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE INDEX ON tokens (id);

-- The one test of a token, for HTTP and for NATS alike.
CREATE VIEW valid_tokens AS
SELECT user_id, tokens.id, tokens.time, operator, scope, holder, expires_at, details
FROM tokens JOIN users USING (user_id)
WHERE revoked_at IS NULL AND disabled_at IS NULL AND (expires_at IS NULL OR expires_at > now());
