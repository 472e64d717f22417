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

CREATE TABLE visits (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE VIEW visits_v1 AS SELECT user_id, id FROM visits;

CREATE VIEW places_v1 AS
SELECT user_id, value::jsonb AS place FROM states, json_array_elements(state #> '{whereabouts,places}');

CREATE VIEW frames_v1 AS SELECT user_id, id, time, frame FROM frames;

CREATE VIEW sources_v1 AS
SELECT user_id,
       key AS id,
       value #>> '{address,label}' AS label,
       value #>> '{address,via}' AS via,
       value #>> '{address,connector}' AS connector,
       (state -> 'local_only')::jsonb ? key AS local_only,
       value #>> '{address,sealedLocation}' AS sealed_location,
       value #>> '{contents,read,kind}' AS kind,
       value #>> '{contents,read,title}' AS title,
       json_array_length(value #> '{contents,read,events}') AS events,
       json_array_length(value #> '{contents,read,tasks}') AS tasks,
       json_array_length(value #> '{contents,read,reviews}') AS reviews,
       json_array_length(value -> 'messages') AS messages,
       (value #> '{contents,read,warnings}')::jsonb AS warnings,
       (value ->> 'checked_at')::timestamptz AS checked_at,
       value ->> 'problem' AS problem,
       (value ->> 'broken_at')::timestamptz AS broken_at
FROM states, json_each(state -> 'sources')
WHERE value -> 'contents' IS NOT NULL;
