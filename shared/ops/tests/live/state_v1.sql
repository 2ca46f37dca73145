-- A state file of schema version 1. Every later version must open it, so never edit it.
PRAGMA application_id = 1381193295;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;

CREATE TABLE bookings (
    id INTEGER PRIMARY KEY, room TEXT NOT NULL, tier TEXT NOT NULL, hours INTEGER NOT NULL,
    member TEXT NOT NULL, run_id TEXT NOT NULL, request_id TEXT, idempotency_key TEXT,
    cancelled INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX bookings_by_key ON bookings (idempotency_key) WHERE NOT cancelled;
CREATE INDEX bookings_by_run ON bookings (run_id);
CREATE INDEX bookings_by_request ON bookings (request_id);
CREATE TABLE breakers (tool TEXT PRIMARY KEY, state TEXT NOT NULL) STRICT;

INSERT INTO bookings VALUES
    (1, 'Focus', 'pro', 3, 'Ana', 'edb11c4058cf00bb-1', 'r1', 'r1:book_room:96b7766dadbad2bf', 0),
    (2, 'Boardroom', 'basic', 12, 'Sofía', '7d73dc2f675c78b9-1', NULL, NULL, 0),
    (3, 'Studio', 'pro', 2, 'Luis', '239bd666d55e38bb-1', NULL, 'luis', 1);

INSERT INTO breakers VALUES
    ('list_rooms', '{"generation":0,"circuit":"closed","streak":2}'),
    ('get_quote', '{"generation":1,"circuit":"open","since":"2026-12-22T21:00:00Z"}'),
    ('cancel_booking', '{"generation":2,"circuit":"half_open","probe_since":"2026-12-22T21:00:00Z"}');
