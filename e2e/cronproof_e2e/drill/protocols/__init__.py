"""What several servers share: how a protocol is read, HTTP, SQL, and bytes that cannot be read."""
