-- A cancelled booking keeps its row, so that its number is never given out again.
CREATE TABLE bookings (
    id              INTEGER PRIMARY KEY,
    room            TEXT NOT NULL,
    tier            TEXT NOT NULL,
    hours           INTEGER NOT NULL,
    member          TEXT NOT NULL,
    run_id          TEXT NOT NULL,
    request_id      TEXT,
    idempotency_key TEXT,
    cancelled       INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The key is in the booking's own row, so no crash can save one without the other.
CREATE UNIQUE INDEX bookings_by_key ON bookings (idempotency_key) WHERE NOT cancelled;
CREATE INDEX bookings_by_run ON bookings (run_id);
CREATE INDEX bookings_by_request ON bookings (request_id);

CREATE TABLE breakers (
    tool  TEXT PRIMARY KEY,
    state TEXT NOT NULL
) STRICT;
