CREATE TABLE classes (
    id {key},
    slug TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    -- Whoever knows it can join. Null if nobody can.
    code TEXT UNIQUE,
    show_grades BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE class_members (
    class_id BIGINT NOT NULL,
    user_id BIGINT NOT NULL,
    teacher BIGINT NOT NULL DEFAULT 0,
    display_name TEXT,
    student_id TEXT,
    -- Whether this class's roster created the account, so that its teachers may reset the password.
    managed BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (class_id, user_id)
);
CREATE INDEX class_members_by_user ON class_members (user_id, class_id);

-- An assignment is a contest with a class.
ALTER TABLE contests ADD COLUMN class_id BIGINT;
CREATE INDEX contests_by_class ON contests (class_id, id);
