import base64
import json
import os

import pytest

from cronproof.registry.client import Registries, RegistryError
from cronproof.registry.reference import InvalidReference, parse_reference, split_reference

DIGEST = "sha256:" + "a" * 64


def resolve(text):
    return Registries().digest(parse_reference(text))


@pytest.mark.parametrize(
    ("text", "host", "path", "tag"),
    [
        ("busybox", "docker.io", "library/busybox", ""),
        ("index.docker.io/busybox:1.36", "docker.io", "library/busybox", "1.36"),
        ("bitnami/kubectl:1.30", "docker.io", "bitnami/kubectl", "1.30"),
        ("localhost/app", "localhost", "app", ""),
        (f"host:5000/a/b__c:v1@{DIGEST}", "host:5000", "a/b__c", "v1"),
        ("[::1]:5000/app:1", "[::1]:5000", "app", "1"),
    ],
)
def test_references(text, host, path, tag):
    reference = parse_reference(text)
    assert (reference.host, reference.path, reference.tag, str(reference)) == (host, path, tag, text)


@pytest.mark.parametrize("text", ["", "App", "app:", "a/../b", "app@sha256:abc", "${IMAGE}", "app:1 "])
def test_invalid_references(text):
    with pytest.raises(InvalidReference):
        parse_reference(text)


def test_a_tag_gives_the_index_and_the_index_leads_to_blobs(registry, tmp_path):
    digest = registry.push("team/app", "1.0")
    reference, client = parse_reference(f"{registry.host}/team/app:1.0"), Registries()
    assert client.digest(reference) == digest
    first = json.loads(client.manifest(reference).content)["manifests"][0]["digest"]
    config = json.loads(client.manifest(reference._replace(digest=first)).content)["config"]["digest"]
    client.download(reference, config, tmp_path / "config")
    assert json.loads((tmp_path / "config").read_text())["architecture"] == "amd64"


def test_refusals_name_their_cause(registry, docker_config):
    registry.push("app", "1")
    with pytest.raises(RegistryError, match=r"has no .*app:2"):
        resolve(f"{registry.host}/app:2")
    docker_config([(registry.host, ("deployer", "wrong"))])
    with pytest.raises(RegistryError, match="refused your credentials"):
        resolve(f"{registry.host}/app:1")
    docker_config()
    with pytest.raises(RegistryError, match=f"docker login {registry.host}"):
        resolve(f"{registry.host}/app:1")
    docker_config(credsStore="not-installed")
    with pytest.raises(RegistryError, match="docker-credential-not-installed"):
        resolve(f"{registry.host}/app:1")


def test_credential_helpers(registry, docker_config, tmp_path, monkeypatch):
    digest = registry.push("app", "1")
    helper = tmp_path / "docker-credential-test"
    login = json.dumps({"Username": registry.login[0], "Secret": registry.login[1]})
    helper.write_text(f"#!/bin/sh\n[ \"$1 $(cat)\" = 'get {registry.host}' ] && echo '{login}'\n")
    helper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    for config in ({"credsStore": "test"}, {"credHelpers": {registry.host: "test"}}):
        docker_config(**config)
        assert resolve(f"{registry.host}/app:1") == digest


@pytest.mark.parametrize("login", [None, ("robot", "key")])
def test_a_token_service(registry, front, docker_config, login):
    digest, asked = registry.push("app", "1"), []

    def intercept(request):
        if request.path.startswith("/token"):
            asked.append((request.path, request.headers["Authorization"]))
            return 200, {}, b'{"token": "granted"}'
        challenge = f'Bearer realm="http://{host}/token",service="test",scope="repository:app:pull"'
        is_granted = request.headers["Authorization"] == "Bearer granted"
        return None if is_granted else (401, {"WWW-Authenticate": challenge}, b"")

    with front(intercept) as host:
        docker_config([(host, login)] if login else [])
        assert resolve(f"{host}/app:1") == digest
    basic = login and f"Basic {base64.b64encode(b'robot:key').decode()}"
    assert asked == [("/token?service=test&scope=repository%3Aapp%3Apull", basic)]


def test_a_429_is_waited_out_unless_it_is_long(registry, front):
    digest, waits = registry.push("app", "1"), ["1", "0"]
    with front(lambda _: waits and (429, {"Retry-After": waits.pop()}, b"")) as host:
        assert (resolve(f"{host}/app:1"), waits) == (digest, [])
        waits.append("21600")
        with pytest.raises(RegistryError, match="try again in 21600 s"):
            resolve(f"{host}/app:1")


def test_a_registry_that_names_no_digest(registry, front):
    digest = registry.push("app", "1")
    with front(lambda _: None, without=["docker-content-digest"]) as host:
        assert resolve(f"{host}/app:1") == digest


def test_wrong_answers_are_not_believed(registry, front, tmp_path):
    with front(lambda _: (200, {"Content-Type": "text/html"}, b"Sign in")) as host:
        with pytest.raises(RegistryError, match="text/html, not with a manifest"):
            resolve(f"{host}/app:1")
        with pytest.raises(RegistryError, match="does not match"):
            Registries().download(parse_reference(f"{host}/app"), DIGEST, tmp_path / "blob")
    assert not (tmp_path / "blob").exists()


def test_a_challenge_after_a_redirect_is_answered_without_the_first_login(registry, front, docker_config):
    digest, logins = registry.push("app", "1"), []

    def with_tokens(request):
        if request.path.startswith("/token"):
            logins.append(request.headers["Authorization"])
            return 200, {}, b'{"token": "granted"}'
        challenge = {"WWW-Authenticate": f'Bearer realm="http://{second}/token",service="test"'}
        return None if request.headers["Authorization"] == "Bearer granted" else (401, challenge, b"")

    def redirect(request):
        return 307, {"Location": f"http://{second}{request.path}"}, b""

    with front(with_tokens) as second, front(redirect) as first:
        docker_config([(first, ("robot", "key"))])
        assert (resolve(f"{first}/app:1"), logins) == (digest, [None])


@pytest.mark.parametrize("failing", ["/token", "/v2/app"])
def test_a_500_is_not_called_a_login_problem(front, docker_config, monkeypatch, failing):
    def intercept(request):
        challenge = {"WWW-Authenticate": f'Bearer realm="http://{host}/token",service="test"'}
        return (500, {}, b"") if request.path.startswith(failing) else (401, challenge, b"")

    monkeypatch.setattr("time.sleep", lambda _: None)
    with front(intercept) as host, pytest.raises(RegistryError, match=r"fault of its own \(HTTP 500\)"):
        resolve(f"{host}/app:1")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("host:5000/app", ("host:5000/app", "", "")),
        ("${REGISTRY}/App:{{ tag }}@short", ("${REGISTRY}/App", "{{ tag }}", "short")),
        ("", ("", "", "")),
    ],
)
def test_any_text_can_be_split(text, parts):
    assert split_reference(text) == parts
