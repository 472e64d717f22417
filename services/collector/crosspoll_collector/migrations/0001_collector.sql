CREATE TABLE frames (
    user_id         text,
    id              text,
    time            timestamptz NOT NULL,
    frame           jsonb NOT NULL,
    time_block      text NOT NULL,
    location_label  text,
    topics          text[] NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE good_reads (
    user_id  text,
    -- The source's.
    id       text,
    time     timestamptz NOT NULL,
    failing  boolean,
    removed  boolean,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW frames_v1 AS SELECT user_id, id, time, frame FROM frames;

CREATE VIEW sources_v1 AS
SELECT user_id,
       key AS id,
       value #>> '{address,label}' AS label,
       value #>> '{address,via}' AS via,
       value #>> '{address,sealedLocation}' AS sealed_location,
       value #>> '{contents,read,kind}' AS kind,
       value #>> '{contents,read,title}' AS title,
       json_array_length(value #> '{contents,read,events}') AS events,
       json_array_length(value #> '{contents,read,tasks}') AS tasks,
       (value #> '{contents,read,warnings}')::jsonb AS warnings,
       (value ->> 'checked_at')::timestamptz AS checked_at,
       value ->> 'problem' AS problem,
       (value ->> 'broken_at')::timestamptz AS broken_at
FROM states, json_each(state -> 'sources')
WHERE value -> 'contents' IS NOT NULL;
