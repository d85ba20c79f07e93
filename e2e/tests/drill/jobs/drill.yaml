# The tests add a ConfigMap with one of the scripts as job.sh.
version: 1
cronjob: {manifest: manifests.yaml}
images:
  postgres: {builtin: postgres}
setup:
  in: database
  run: |
    psql -c "CREATE TABLE orders (id int); CREATE TABLE claims (key text PRIMARY KEY);
             CREATE TABLE payouts (id int, day date, key text UNIQUE)"
reset:
  in: database
  run: psql -c "TRUNCATE orders, claims, payouts; INSERT INTO orders SELECT generate_series(1, 8)"
observe:
  in: deployment/database
  run: [psql, -Atc, "SELECT 'paid order ' || id || ' for ' || day FROM payouts"]
hang: {service: database, withinSeconds: 10, env: {TIMEOUT: 3}}
