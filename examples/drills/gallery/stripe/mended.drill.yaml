version: 1
cronjob: {manifest: mended.cronjob.yaml}
images:
  registry.example.com/shop/billing: {python: {sources: [collect_once.py], packages: [stripe]}}
fakes: {api.stripe.com: {}}
env: {STRIPE_API_KEY: test-value}
setup:
  in: job
  run: python -c 'import stripe; [stripe.Customer.create(name=n, api_key="test-value") for n in ("ann", "bob", "cy")]'
