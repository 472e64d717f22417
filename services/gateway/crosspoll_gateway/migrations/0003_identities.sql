CREATE TABLE identities (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    issuer   text NOT NULL,
    subject  text NOT NULL,
    PRIMARY KEY (user_id, id)
);

-- Not unique: in a rebuild, one partition may show a new link before another shows the old one gone.
CREATE INDEX ON identities (subject);

CREATE VIEW identities_v1 AS
SELECT user_id, issuer, subject, time AS linked_at FROM identities;
