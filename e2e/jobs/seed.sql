-- Sample data for drills and experiments: 2,000 cost records and 2,000 offboarding requests from 2024.
-- Two of each are bad, and every tenth request is cancelled. Run it again to start afresh.
TRUNCATE cost_records, offboarding_requests, settlements, retention_events, job_runs, rejected_items
    RESTART IDENTITY;

INSERT INTO cost_records (account, amount_cents, incurred_at)
SELECT 'account-' || n % 7, CASE WHEN n % 1000 = 13 THEN -1 ELSE 100 + n END,
       timestamptz '2024-01-01Z' + n * interval '1 second'
FROM generate_series(1, 2000) n;

INSERT INTO offboarding_requests (account, retain_until, status)
SELECT CASE WHEN n % 1000 <> 13 THEN 'account-' || n END, timestamptz '2024-01-01Z' + n * interval '1 second',
       CASE WHEN n % 10 = 0 THEN 'cancelled' ELSE 'retained' END
FROM generate_series(1, 2000) n;
