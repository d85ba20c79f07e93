version: 1
cronjob: {manifest: cronjob.yaml}
images:
  registry.example.com/shop/web:
    python: {sources: [manage.py, settings.py, retrying.py], requirements: requirements.txt}
servers: {postgres: postgres, mail: smtp}
env: {DATABASE_URL: postgresql://postgres/shop, SECRET_KEY: test-value, DJANGO_SETTINGS_MODULE: retrying}
setup:
  - {in: job, run: python manage.py migrate}
  - {in: job, run: python manage.py shell, stdin: seed.py}
bookkeeping:
  - postgres/shop.post_office_log
  - postgres/shop.post_office_email.number_of_retries
  - postgres/shop.post_office_email.scheduled_time
guarantee: {mail: at-least-once}
