CREATE TABLE notes (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    text     text NOT NULL,
    echoed   boolean,
    PRIMARY KEY (user_id, id)
);
