-- A released migration never changes. Words in braces are spelled by store/dialect.rs.
-- Times are milliseconds since 1970 by the database's clock; flags are 0 or 1.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE rates (name TEXT PRIMARY KEY, since BIGINT NOT NULL, count BIGINT NOT NULL);

CREATE TABLE users (
    id {key},
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,
    password TEXT NOT NULL,
    admin BIGINT NOT NULL,
    created BIGINT NOT NULL,
    solved BIGINT NOT NULL DEFAULT 0,
    last_solved BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX users_by_rank ON users (solved DESC, last_solved, id);

CREATE TABLE tokens (
    id {key},
    digest TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    user_id BIGINT REFERENCES users (id),
    label TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT
);
CREATE INDEX tokens_by_user ON tokens (user_id, id);

-- A file exists once its row in blobs does, which is written after its chunks.
CREATE TABLE blobs (digest TEXT PRIMARY KEY, size BIGINT NOT NULL);
CREATE TABLE chunks (
    digest TEXT NOT NULL,
    part BIGINT NOT NULL,
    bytes {bytes} NOT NULL,
    PRIMARY KEY (digest, part)
);

CREATE TABLE problems (
    id {key},
    slug TEXT NOT NULL UNIQUE,
    place TEXT {bytewise} NOT NULL UNIQUE,
    title TEXT NOT NULL,
    source TEXT,
    search TEXT NOT NULL,
    hidden BIGINT NOT NULL,
    version_id BIGINT,
    folder_digest TEXT
);
CREATE INDEX problems_hidden ON problems (id) WHERE hidden = 1;

-- Several rows for each problem, so that submissions to it do not wait for each other.
CREATE TABLE tallies (
    problem_id BIGINT NOT NULL,
    shard BIGINT NOT NULL,
    submitted BIGINT NOT NULL,
    accepted BIGINT NOT NULL,
    PRIMARY KEY (problem_id, shard)
);

CREATE TABLE versions (
    id {key},
    problem_id BIGINT NOT NULL REFERENCES problems (id),
    number BIGINT NOT NULL,
    manifest TEXT NOT NULL,
    origin TEXT NOT NULL,
    task_id BIGINT,
    created BIGINT NOT NULL,
    facts TEXT NOT NULL,
    UNIQUE (problem_id, number)
);

CREATE TABLE submissions (
    id {key},
    user_id BIGINT NOT NULL,
    problem_id BIGINT NOT NULL,
    language TEXT NOT NULL,
    name TEXT NOT NULL,
    size BIGINT NOT NULL,
    created BIGINT NOT NULL,
    result_id BIGINT,
    verdict TEXT,
    perfect BIGINT NOT NULL DEFAULT 0,
    summary TEXT
);
-- One for each set of filters, so that a page of the list reads only its own rows.
CREATE INDEX submissions_u ON submissions (user_id, id);
CREATE INDEX submissions_up ON submissions (user_id, problem_id, id);
CREATE INDEX submissions_ul ON submissions (user_id, language, id);
CREATE INDEX submissions_uv ON submissions (user_id, verdict, id) WHERE verdict IS NOT NULL;
CREATE INDEX submissions_uvl ON submissions (user_id, verdict, language, id)
    WHERE verdict IS NOT NULL;
CREATE INDEX submissions_p ON submissions (problem_id, id);
CREATE INDEX submissions_l ON submissions (language, id);
CREATE INDEX submissions_pl ON submissions (problem_id, language, id);
CREATE INDEX submissions_v ON submissions (verdict, id) WHERE verdict IS NOT NULL;
CREATE INDEX submissions_pv ON submissions (problem_id, verdict, id) WHERE verdict IS NOT NULL;
CREATE INDEX submissions_vl ON submissions (verdict, language, id) WHERE verdict IS NOT NULL;
CREATE INDEX submissions_pvl ON submissions (problem_id, verdict, language, id)
    WHERE verdict IS NOT NULL;

CREATE TABLE sources (submission_id {own_key}, program TEXT NOT NULL);

CREATE TABLE results (
    id {key},
    submission_id BIGINT NOT NULL,
    version_id BIGINT NOT NULL,
    worker TEXT,
    created BIGINT NOT NULL,
    report TEXT NOT NULL
);
CREATE INDEX results_by_submission ON results (submission_id, id);

CREATE TABLE standings (
    user_id BIGINT NOT NULL,
    problem_id BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    solved_by BIGINT,
    solved_at BIGINT,
    PRIMARY KEY (user_id, problem_id)
);

CREATE TABLE tasks (
    id {key},
    user_id BIGINT,
    problem_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT,
    outcome TEXT,
    request TEXT NOT NULL
);
CREATE INDEX tasks_by_expiry ON tasks (expires) WHERE expires IS NOT NULL;
CREATE INDEX tasks_by_problem ON tasks (problem_id, id) WHERE expires IS NULL;

CREATE TABLE jobs (
    id {key},
    submission_id BIGINT UNIQUE,
    task_id BIGINT UNIQUE,
    version_id BIGINT,
    manifest TEXT NOT NULL,
    owner BIGINT NOT NULL,
    needs TEXT {bytewise} NOT NULL,
    turn BIGINT NOT NULL,
    tries BIGINT NOT NULL DEFAULT 0,
    lease TEXT,
    lease_until BIGINT,
    worker TEXT,
    instance TEXT,
    progress TEXT
);
CREATE INDEX jobs_to_claim ON jobs (needs, turn, id) WHERE lease IS NULL;
-- On an expression, so that a claim cannot be planned over it.
CREATE INDEX jobs_waiting ON jobs ((turn + 0)) WHERE lease IS NULL;
CREATE INDEX jobs_leased ON jobs (turn) WHERE lease IS NOT NULL;
CREATE INDEX jobs_by_owner ON jobs (owner, turn);

CREATE TABLE workers (
    instance TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    offer TEXT NOT NULL,
    heard BIGINT NOT NULL
);
