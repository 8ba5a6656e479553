-- A contest is its log of events. The other tables and columns repeat what queries need of it.
CREATE TABLE contests (
    id {key},
    slug TEXT NOT NULL UNIQUE,
    settings TEXT NOT NULL,
    last_event BIGINT NOT NULL DEFAULT 0,
    -- When the contest next starts, freezes or ends, which is then added to the log.
    next_transition BIGINT,
    ended BIGINT NOT NULL DEFAULT 0,
    frozen BIGINT NOT NULL DEFAULT 0,
    published BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX contests_by_transition ON contests (next_transition) WHERE next_transition IS NOT NULL;
CREATE INDEX contests_frozen ON contests (id) WHERE frozen = 1;

CREATE TABLE contest_events (
    contest_id BIGINT NOT NULL,
    number BIGINT NOT NULL,
    created BIGINT NOT NULL,
    -- Set for what the audit log lists.
    actor TEXT,
    event TEXT NOT NULL,
    PRIMARY KEY (contest_id, number)
);
CREATE INDEX contest_events_audited ON contest_events (contest_id, number) WHERE actor IS NOT NULL;

CREATE TABLE contest_problems (
    contest_id BIGINT NOT NULL,
    problem_id BIGINT NOT NULL,
    -- The pinned version, from the start on.
    version_id BIGINT,
    -- Whether the contest keeps the problem hidden, and whether it would be visible otherwise.
    hides BIGINT NOT NULL DEFAULT 0,
    was_visible BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (contest_id, problem_id)
);
CREATE INDEX contest_problems_by_problem ON contest_problems (problem_id, contest_id);

-- The users whom a contest's log names.
CREATE TABLE contest_users (
    user_id BIGINT NOT NULL,
    contest_id BIGINT NOT NULL,
    PRIMARY KEY (user_id, contest_id)
);

ALTER TABLE submissions ADD COLUMN contest_id BIGINT;
-- Set until the contest is published. Such a submission is in no list or count of practice.
ALTER TABLE submissions ADD COLUMN withheld BIGINT NOT NULL DEFAULT 0;
CREATE INDEX submissions_c ON submissions (contest_id, id) WHERE contest_id IS NOT NULL;

-- The contest whose log gets the job's result, and the number of the rejudge that it previews.
ALTER TABLE jobs ADD COLUMN contest_id BIGINT;
ALTER TABLE jobs ADD COLUMN rejudge BIGINT;
CREATE INDEX jobs_by_contest ON jobs (contest_id) WHERE contest_id IS NOT NULL;
-- Set until the rejudge is applied.
ALTER TABLE results ADD COLUMN preview BIGINT NOT NULL DEFAULT 0;

-- The path that a problem was last read from, which tells a correction from another problem of the
-- same name, and the time limit that a contest's files gave a package that states none.
ALTER TABLE problems ADD COLUMN source_path TEXT;
ALTER TABLE problems ADD COLUMN given_time_ms BIGINT;
