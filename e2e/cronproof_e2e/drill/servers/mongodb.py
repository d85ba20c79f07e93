"""MongoDB, as a replica set of one member, so that transactions and retryable writes work."""

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import unquote

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill.items import Item
from cronproof_e2e.drill.protocols.base import ACCOUNTS, Answer, Piece, Protocol, Request, generalised
from cronproof_e2e.drill.servers.base import Port, Server, Site
from cronproof_e2e.drill.servers.settings import JobSettings, ServerAddress
from cronproof_e2e.images import Image, mongodb_image
from cronproof_e2e.waiting import wait_until

_PORT = 27017
_OP_REPLY, _OP_QUERY, _OP_MSG = 1, 2004, 2013
_MORE_TO_COME = 2
_HELLOS = ("hello", "isMaster", "ismaster")
_NO_STEPS = ("ping", "buildInfo", "buildinfo", "atlasVersion", "endSessions", "killCursors")
_READS = ("find", "getMore", "count", "distinct", "aggregate", "collStats", "dbStats", "abortTransaction")
_PLUMBING = ("lsid", "txnNumber", "autocommit", "startTransaction", "ordered", "readConcern", "writeConcern")


class _Collection(NamedTuple):
    options: Mapping[str, Any]
    indexes: list[Any]
    documents: list[Any]


class Mongodb(Server):
    kind = "mongodb"
    ports: Sequence[Port] = (Port(_PORT),)
    has_timers = True
    schemes, stem, url = "mongodb", "MONGO(?:DB)?", "mongodb://{}/app"
    clients, is_database = r"mongo\w*", True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._users: dict[str, str] = {}
        self._identity: dict[str, Any] = {}
        self._client: Any = None

    @classmethod
    def image(cls, architecture: str) -> Image:
        return mongodb_image(architecture)

    def stand_at(self, addresses: Sequence[ServerAddress], settings: JobSettings) -> None:
        super().stand_at(addresses, settings)
        if re.search(r"mongodb://\S*[?&](?:tls|ssl)=true", settings.text):
            self.ports = [Port(port.number, is_tls=True) for port in self.ports]
        # In SCRAM the server proves that it knows the password, so the job's users have to exist.
        pairs = [
            map(unquote, pair) for pair in re.findall(r"mongodb://([^:/@\s]+):([^@\s]+)@", settings.text)
        ]
        named = (settings.values(f"(MONGO|DB|DATABASE).*{word}") for word in ("USER", "PASS"))
        options = _logins_in(settings.command_lines(self.clients))
        self._users = dict([*options, *zip(*named, strict=False), *map(tuple, pairs)])
        # A client goes on to the members that the first one names.
        member = f"{self.name}:{_PORT}"
        self._identity = {"hosts": [member], "primary": member, "me": member}
        if wanted := re.search(r"(?i)[?&]replicaSet=([\w.-]+)", settings.text):
            self._identity["setName"] = wanted[1]

    def protocol(self, port: int) -> Protocol:
        return MongodbProtocol(self._identity)

    def start(self, site: Site) -> None:
        from bson.raw_bson import RawBSONDocument
        from pymongo import MongoClient

        super().start(site)
        port = site.forward(_PORT)
        self._client = MongoClient("127.0.0.1", port, RawBSONDocument, directConnection=True, w=1)
        with self._using() as client:
            client.admin.command("replSetInitiate", {})
            wait_until(lambda: client.admin.command("hello")["isWritablePrimary"], f"{self.name} to start")
            for user, password in self._users.items():
                client.admin.command("createUser", user, pwd=password, roles=["root"])

    def snapshot(self) -> None:
        self._saved = self._read()

    def restore(self) -> None:
        self.expire_claims()
        found = self._read()
        with self._using() as client:
            for key in found.keys() | self._saved.keys():
                saved, now, collection = self._saved.get(key), found.get(key), client[key[0]][key[1]]
                if now == saved:
                    continue
                if saved and now and now[:2] == saved[:2]:
                    collection.delete_many({})
                else:
                    collection.drop()
                    if saved:
                        collection.database.command("create", key[1], **saved.options)
                    if saved and saved.indexes:
                        collection.database.command("createIndexes", key[1], indexes=saved.indexes)
                if saved and saved.documents:
                    collection.insert_many(saved.documents, bypass_document_validation=True)

    def expire_claims(self) -> None:
        """The server ends the transaction of a client that has died only after a minute."""
        with self._using() as client:
            client.admin.command("killAllSessionsByPattern", [])

    def items(self) -> Iterator[Item]:
        from bson import ObjectId, decode

        for (database, name), collection in self._read().items():
            for document in (decode(raw.raw) for raw in collection.documents):
                ids = {key: "ObjectId" for key, value in document.items() if isinstance(value, ObjectId)}
                yield Item(f"{database}.{name}", {key: _text(value) for key, value in document.items()}, ids)
            indexes = (index for index in collection.indexes if index["name"] != "_id_")
            for definition in filter(None, (collection.options, *indexes)):
                yield Item("(schema)", {"": f"{database}.{name}: {_text(dict(definition))}"})

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _read(self) -> dict[tuple[str, str], _Collection]:
        found = {}
        with self._using() as client:
            for database in (client[name] for name in client.list_database_names()):
                is_own = database.name in ("admin", "config", "local")
                for entry in () if is_own else database.list_collections():
                    if not entry["name"].startswith("system."):
                        collection, saved = database[entry["name"]], _Collection(entry["options"], [], [])
                        if entry["type"] != "view":
                            saved.indexes.extend(collection.list_indexes())
                            saved.documents.extend(collection.find())
                        found[database.name, entry["name"]] = saved
        return found

    @contextmanager
    def _using(self) -> Iterator[Any]:
        from pymongo.errors import PyMongoError

        try:
            yield self._client
        except PyMongoError as error:
            raise CronproofError(f"cannot read the databases of {self.name}: {error}") from error


class MongodbProtocol(Protocol):
    OPENING = re.compile(rb".{8}\0{4}[\xd4\xdd]\x07\0\0", re.DOTALL)

    def __init__(self, identity: Mapping[str, Any]) -> None:
        """`identity` is what the drill's own server says of itself. It is empty for one of the user's."""
        self._identity = identity
        self._hellos: set[int] = set()
        self._answer = bytearray()

    def take(self, buffer: bytearray) -> Piece:
        from bson import encode

        if not (message := _whole(buffer)):
            return Piece()
        size, number, _, operation, flags = struct.unpack_from("<iiiiI", message)
        if operation not in (_OP_QUERY, _OP_MSG):
            raise ValueError("the rest is compressed")
        command = _command(message) if operation == _OP_MSG else {"hello": 1}
        verb = next(iter(command))
        if verb in _HELLOS:
            self._hellos.add(number)
        if verb.startswith("sasl") and self._identity:  # all users are in one database
            return Piece(size, forward=_sized(message[:21] + encode(command | {"$db": "admin"})))
        if verb in (*_HELLOS, *_NO_STEPS) or verb.startswith("sasl"):
            return Piece(size)
        name = command.get("collection", command[verb])
        subject = f"{verb} {command['$db']}.{name}" if isinstance(name, str) else verb
        rest = {k: v for k, v in command.items() if k not in (verb, "collection", *_PLUMBING) and k[0] != "$"}
        details = _text(rest) if rest else ""
        is_read = (verb in _READS or verb.startswith("list")) and not re.search(r'"\$(out|merge)"', details)
        commits = verb == "commitTransaction" or not (is_read or "autocommit" in command)
        shape = f"{subject} {generalised(details)}"
        awaits = not flags & _MORE_TO_COME
        request = Request(verb, f"{subject} {details}".strip(), shape, [details], commits, awaits, number)
        return Piece(size, request._replace(unread=ACCOUNTS * bool(commits and re.search("User|Role", verb))))

    def answered(self, data: bytes) -> Answer:
        from bson import decode, encode

        self._answer += data
        messages, numbers = [], set()
        while message := _whole(self._answer):
            del self._answer[: len(message)]
            _, _, number, operation = struct.unpack_from("<iiii", message)
            if number in self._hellos and self._identity:
                start = 36 if operation == _OP_REPLY else 21
                hello = decode(message[start:]) | self._identity
                for field in ("topologyVersion", "compression"):  # the client then polls, and in plain
                    hello.pop(field, None)
                message = _sized(message[:start] + encode(hello))
            messages.append(message)
            numbers.add(number)
        return Answer(b"".join(messages), numbers)


def _logins_in(command_lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Those that a tool is given as options."""
    for line in command_lines:
        user, password = (
            re.search(rf"""\s(?:-{letter} ?|--{name}[= ])(["']?)(.+?)\1(?:\s|$)""", line)
            for letter, name in (("u", "username"), ("p", "password"))
        )
        if user and password and not re.search("[$`]", user[2] + password[2]):  # or the script works it out
            yield user[2], password[2]


def _whole(buffer: bytearray) -> bytes:
    size = max(int.from_bytes(buffer[:4], "little"), 16)
    return bytes(buffer[:size]) if len(buffer) >= size else b""


def _sized(message: bytes) -> bytes:
    return struct.pack("<i", len(message)) + message[4:]


def _command(message: bytes) -> dict[str, Any]:
    """An OP_MSG's body, with the sequences of documents that go with it."""
    from bson import decode, decode_all

    at, body, sequences = 20, {}, {}
    while at + 5 < len(message):
        section = message[at + 1 : at + 1 + int.from_bytes(message[at + 1 : at + 5], "little")]
        if message[at]:
            name, _, documents = section[4:].partition(b"\0")
            sequences[name.decode()] = decode_all(documents)
        else:
            body = decode(section)
        at += 1 + len(section)
    return body | sequences


def _text(value: Any) -> str:
    from bson import json_util

    return str(json_util.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value)
