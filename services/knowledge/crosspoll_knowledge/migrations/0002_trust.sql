-- A row for each site that has been judged. Its id is the registered domain.
CREATE TABLE sites (
    user_id        text NOT NULL,
    id             text NOT NULL,
    time           timestamptz NOT NULL,
    score          double precision NOT NULL,
    verifications  integer NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW sites_v1 AS SELECT user_id, id AS site, score, verifications, time AS judged_at FROM sites;
