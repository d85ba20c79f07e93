-- 45 items of each kind that are due at :'slot', of which the 13th is bad, and 5 that are due a day later.
TRUNCATE cost_records, offboarding_requests, settlements, retention_events, job_runs, rejected_items;

CREATE TEMPORARY VIEW items AS
SELECT n AS id, CASE WHEN n <> 13 THEN 'account-' || n % 3 END AS account,
       :'slot'::timestamptz + CASE WHEN n <= 45 THEN interval '-1 hour' ELSE interval '1 day' END AS due
FROM generate_series(1, 50) n;

INSERT INTO cost_records (id, account, amount_cents, incurred_at) SELECT id, account, 100 + id, due FROM items;
INSERT INTO offboarding_requests (id, account, retain_until) SELECT id, account, due FROM items;
