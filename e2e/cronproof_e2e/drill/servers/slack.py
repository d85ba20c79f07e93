"""A fake of Slack's Web API and of its incoming webhooks."""

import re
from collections.abc import Hashable
from typing import Any

from cronproof_e2e.drill.protocols.http import HttpRequest, HttpResponse
from cronproof_e2e.drill.servers.fake import Fake, id_for

# Slack's clients send every method as a POST, those that only read too.
_READS = re.compile(r"\.(?:list|info|test|history|replies|members|conversations|open|(?:get|lookup)\w*)$")
_REPEATABLE = re.compile(r"\.(?:update|delete|join|set\w*)$")


class Slack(Fake):
    def effect_key(self, request: HttpRequest) -> Hashable | None:
        if _READS.search(request.path):
            return None
        return id_for(request) if _REPEATABLE.search(request.path) else super().effect_key(request)

    def usual_response(self, request: HttpRequest) -> HttpResponse | None:
        if not request.path.startswith("/api/"):
            return HttpResponse(body="ok")
        content, made = request.content(), id_for(request)
        fields = request.query | (content if isinstance(content, dict) else {})
        channel = str(fields.get("channel", ""))
        messages = self.accepted.objects.setdefault(channel, [])
        message = {**fields, "type": "message", "ts": f"1700000000.{int(made, 16) % 10**6:06}"}
        method = request.path.removeprefix("/api/")
        if method == "chat.postMessage":
            messages.insert(0, message)
        user = {"id": f"U{made.upper()}", "name": "someone", "profile": {}}
        answers: dict[str, dict[str, Any]] = {
            "auth.test": {"team_id": "T0DRILL", "user_id": "U0DRILL", "bot_id": "B0DRILL"},
            "chat": {"channel": channel, "ts": message["ts"], "message": message},
            "conversations.history": {"messages": list(messages), "has_more": False},
            "conversations.list": {"channels": []},
            "conversations": {"channel": {"id": channel or f"C{made.upper()}"}},
            "files.getUploadURLExternal": {
                "upload_url": f"https://{self.name}/upload",
                "file_id": f"F{made}",
            },
            "files": {"files": [{"id": f"F{made}"}]},
            "users": {"user": user, "members": []},
        }
        return HttpResponse(body={"ok": True, **answers.get(method, answers.get(method.split(".")[0], {}))})
