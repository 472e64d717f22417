-- Each table has one row for a user, which is replaced whole.
CREATE TABLE experience (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    record   jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE skills (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    listed   jsonb NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW experience_v1 AS SELECT user_id, time, record FROM experience;

CREATE VIEW skills_v1 AS
SELECT user_id, skill ->> 'id' AS id, place, skill
FROM skills, jsonb_array_elements(listed -> 'skills') WITH ORDINALITY AS each (skill, place);
