"""A broker that answers HELLO and FLUSH, and takes PUB in silence."""

import socketserver
from pathlib import Path


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            if line.startswith(b"PUB "):
                with Path("/tmp/messages").open("ab") as file:
                    file.write(line[4:])
            else:
                self.wfile.write(b"OK\n")


socketserver.ThreadingTCPServer(("", 4222), Handler).serve_forever()
