CREATE TABLE interests (
    user_id             text,
    -- For one from the watchlist, its ticker.
    id                  text,
    time                timestamptz NOT NULL,
    kind                text NOT NULL,
    origin              text NOT NULL,
    label               text NOT NULL,
    title               text,
    sealed_location     text,
    on_private_network  boolean,
    local_only          boolean,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE removed_interests (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE public_questions (
    user_id  text,
    -- The case's.
    id       text,
    time     timestamptz NOT NULL,
    -- Null unless it has gone to an outside search.
    query    text,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE interest_turns (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    problem  text NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE seen_pages (
    user_id  text,
    -- The id that its document has, or would have.
    id       text,
    time     timestamptz NOT NULL,
    sketch   integer[] NOT NULL,
    PRIMARY KEY (user_id, id)
);

CREATE TABLE missed_pages (
    user_id  text,
    id       text,
    time     timestamptz NOT NULL,
    PRIMARY KEY (user_id, id)
);

-- What `crosspoll_events.interests.followed` takes.
CREATE VIEW interests_v1 AS
SELECT user_id, id, kind, origin, label, coalesce(title, '') AS title, time AS since,
       coalesce(sealed_location, '') AS sealed_location,
       on_private_network IS TRUE AS on_private_network, local_only IS TRUE AS local_only
FROM interests
UNION ALL
SELECT user_id, id, 'topic', 'cases', query, '', time, '', false, false
FROM public_questions WHERE query IS NOT NULL
UNION ALL
SELECT user_id, id, 'topic', 'removed', '', '', time, '', false, false
FROM removed_interests;

CREATE VIEW interest_turns_v1 AS
SELECT user_id, id, time, problem FROM interest_turns;
