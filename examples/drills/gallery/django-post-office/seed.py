from post_office import mail

for name in ("ann", "bob", "cy"):
    mail.send(f"{name}@example.com", "shop@example.com", subject=f"Receipt for {name}", message="Thanks")
