"""SMTP, served by aiosmtpd. Each recipient of a message that it accepts is an effect."""

import asyncio
import email
import email.policy
import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from cronproof_e2e.drill.items import Item, content
from cronproof_e2e.drill.protocols.base import CONNECT, Answer, Piece, Protocol, Request
from cronproof_e2e.drill.protocols.http import TROUBLE
from cronproof_e2e.drill.servers.base import Port, Server, Site

_IMPLICIT_TLS = 465
_ERRORS = {"451": f"451 4.3.0 {TROUBLE}\r\n".encode()}
_LAST_LINE = re.compile(rb"(?m)^(\d{3})(?: .*)?\r\n")

logging.getLogger("mail.log").setLevel(logging.CRITICAL)  # aiosmtpd's, which reports each cut connection


class Smtp(Server):
    kind = "smtp"
    ports = (Port(25), Port(587), Port(_IMPLICIT_TLS, is_tls=True))
    schemes, tls_schemes, stem = r"smtps?(\+\w+)?|submissions?", r"smtps|smtp\+ssl", "SMTP|E?MAIL|MAILER"
    url = "smtp://{}:587"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._mail: list[Item] = []
        self._kept = 0

    def protocol(self, port: int) -> Protocol:
        return SmtpProtocol(offers_tls=self.is_started and Port(port, is_tls=True) not in self.ports)

    def start(self, site: Site) -> None:
        super().start(site)
        self.local_port = site.serve(self._serve)

    def snapshot(self) -> None:
        self._kept = len(self._mail)

    def restore(self) -> None:
        del self._mail[self._kept :]

    def items(self) -> Iterable[Item]:
        return list(self._mail)

    async def handle_DATA(self, session: object, state: object, envelope: Any) -> str:
        """aiosmtpd calls this. The date and the message's id are left out, as a second copy has its own."""
        fields = {"from": envelope.mail_from, **dict(_parts(envelope.content))}
        self._mail += [Item("mail", {"to": recipient, **fields}) for recipient in envelope.rcpt_tos]
        return "250 OK"

    async def _serve(self, _: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from aiosmtpd.smtp import SMTP, AuthResult

        ended = asyncio.Event()

        class SmtpSession(SMTP):
            line_length_limit = 2**20  # real servers bear more than the standard's 1,000

            def connection_lost(self, error: Exception | None) -> None:
                super().connection_lost(error)
                ended.set()

        session = SmtpSession(
            self,
            hostname=self.name,
            enable_SMTPUTF8=True,
            authenticator=lambda *_: AuthResult(success=True),
            auth_require_tls=False,
            timeout=86400,
        )
        writer.transport.set_protocol(session)
        session.connection_made(writer.transport)
        await ended.wait()


def _parts(data: bytes) -> Iterator[tuple[str, str]]:
    message = email.message_from_bytes(data, policy=email.policy.default)
    yield "subject", str(message.get("Subject", ""))
    bodies = (part.get_payload(decode=True) for part in message.walk())
    yield "", "\n".join(content(body).strip() for body in bodies if isinstance(body, bytes))


class SmtpProtocol(Protocol):
    OPENING = re.compile(rb"(?i)(?:EHLO|HELO) ")

    def __init__(self, offers_tls: bool) -> None:
        self._offers_tls = offers_tls
        self._verb = ""
        self._is_in_data = False
        self._recipients: list[str] = []
        self._reply = b""

    def take(self, buffer: bytearray) -> Piece:
        if self._is_in_data:
            return self._message(buffer)
        if not (size := buffer.find(b"\n") + 1):
            return Piece()
        line = buffer[:size].decode(errors="replace").strip()
        self._verb = verb = line.partition(" ")[0].upper()
        if verb == "STARTTLS" and self._offers_tls:
            self._offers_tls = False
            return Piece(size, reply=b"220 Ready to start TLS\r\n", forward=b"", starts_tls=True)
        if verb in ("STARTTLS", "BDAT"):
            raise ValueError("the rest is encrypted, or comes in chunks")
        if verb in ("EHLO", "HELO"):
            return Piece(size, CONNECT)
        if verb == "QUIT":  # some clients take a failure here for one of the message
            return Piece(size, Request(verb, verb, verb, commits=False))
        if verb not in ("MAIL", "RCPT"):
            return Piece(size)
        address = line.partition("<")[2].partition(">")[0]
        self._recipients = [*self._recipients, address] if verb == "RCPT" else []
        text = f"{verb} {'TO' if verb == 'RCPT' else 'FROM'} {address}"
        return Piece(size, Request(verb, text, verb, [address], commits=False, errors=_ERRORS))

    def answered(self, data: bytes) -> Answer:
        self._reply += data
        if not (codes := _LAST_LINE.findall(self._reply)) or not self._reply.endswith(b"\n"):
            return Answer(b"", ())
        reply, self._reply = self._reply, b""
        self._is_in_data = codes[-1] == b"354"
        if self._verb == "EHLO" and self._offers_tls:
            reply = reply.replace(b"\r\n", b"\r\n250-STARTTLS\r\n", 1)
        return Answer(reply, None if self._verb else ())

    def _message(self, buffer: bytearray) -> Piece:
        if not buffer.endswith(b"\n") or (end := (b"\r\n" + buffer).find(b"\r\n.\r\n")) < 0:
            return Piece()
        self._is_in_data, text = False, f"DATA for {', '.join(self._recipients)}"
        return Piece(end + 3, Request("DATA", text, "DATA", self._recipients, errors=_ERRORS))
