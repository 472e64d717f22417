CREATE TABLE users (
    user_id   text,
    id        text,
    time      timestamptz NOT NULL,
    operator  boolean NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE tokens (
    user_id     text,
    -- The token's hash.
    id          text,
    time        timestamptz NOT NULL,
    scope       text NOT NULL,
    holder      text NOT NULL,
    revoked_at  timestamptz,
    PRIMARY KEY (user_id, id)
);

CREATE INDEX ON tokens (id);
