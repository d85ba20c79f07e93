"""A Job's name holds its slot, so every attempt at one slot sends the same keys."""

import os

import stripe

stripe.api_key = os.environ["STRIPE_API_KEY"]
for customer in stripe.Customer.list(limit=100).auto_paging_iter():
    key = f"{os.environ['JOB']}-{customer.id}"
    stripe.PaymentIntent.create(
        amount=900, currency="eur", customer=customer.id, confirm=True, idempotency_key=key
    )
