"""The job calls the Kubernetes API, but its Pod has no token.

With `automountServiceAccountToken: false` on the Pod, or on its ServiceAccount, kubectl falls back to
`localhost:8080` and fails. A job that has a kubeconfig, or mounts a token itself, is left alone.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.rules.hardening.service_account_token import mounts_token
from cronproof.linting.runtime.kubectl import calls_as_the_pod, uses_helm_as_the_pod
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import POD
from cronproof.model.problems import Harm, Problem

HARM = Harm.LIKELY_FAILURE
HELP = (
    "give the job a ServiceAccount of its own, and its token:\n"
    "  serviceAccountName: my-job\n  automountServiceAccountToken: true"
)

_TOKEN_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    job = launch.job
    if mounts_token(job, launch.unit):
        return
    if next(calls_as_the_pod(launch), None):
        need = "kubectl has no kubeconfig either"
    elif uses_helm_as_the_pod(launch):
        need = "helm has no kubeconfig either"
    elif launch.has_word(_TOKEN_FOLDER.removeprefix("/var")) and not any(
        "/run/secrets" in word for call in launch.calls_of("[", "test") for word in call.words
    ):
        need = "the command reads the token's folder"
    else:
        return
    if launch.mount(f"{_TOKEN_FOLDER}/token"):
        return
    is_stated = "automountServiceAccountToken" in job.pod
    yield Problem(
        (*POD, "automountServiceAccountToken" if is_stated else "serviceAccountName"),
        f"the {'Pod' if is_stated else 'ServiceAccount'} turns the API token off, and {need}",
    )
