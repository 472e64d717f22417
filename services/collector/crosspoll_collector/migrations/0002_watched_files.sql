-- The watcher asks every few seconds. Without the index, each time would parse everyone's state.
CREATE INDEX ON states (user_id) WHERE state::text LIKE '%"via":"file"%';

CREATE VIEW watched_files_v1 AS
SELECT user_id,
       partition,
       key AS id,
       value #>> '{address,sealedLocation}' AS sealed_location,
       (value ->> 'checked_at')::timestamptz AS checked_at
FROM states, json_each(state -> 'sources')
WHERE state::text LIKE '%"via":"file"%'
  AND standing = 'active'
  AND value #>> '{address,via}' = 'file'
  AND value ->> 'contents' IS NOT NULL;
