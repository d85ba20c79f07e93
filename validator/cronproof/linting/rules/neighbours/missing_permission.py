"""The job's kubectl command needs a permission that its bindings do not give.

The rule compares each command with the Roles bound to the job's ServiceAccount: the verb, the resource, its
API group, its name and its namespace. It also notices a binding that names the account in another namespace,
and a job that runs as `default` beside an account that nothing uses. With no binding in view, or a Role out
of view, nothing is judged. What kubectl needs is listed in `policies/kubectl.yaml`.
"""

from collections.abc import Hashable, Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, unless_excused, workloads
from cronproof.linting.runtime.kubectl import ALL_NAMESPACES, ApiRequest, calls_as_the_pod, requests_of
from cronproof.linting.runtime.steps import changes_cluster
from cronproof.model.cronjob import POD, CronJob, Mapping, service_account_of
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.shell.calls import Call
from cronproof.support.keypaths import list_at, mapping_at, mappings_at
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = (
    "bind the job's ServiceAccount, in its own namespace, to a Role with:\n"
    "  rules:\n    - apiGroups: [apps]\n      resources: [deployments]\n      verbs: [get, patch]"
)

# The most that the built-in ClusterRole `view` can allow.
_VIEW = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}]


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    calls = [
        (launch, call)
        for launch in context.launches
        for call in calls_as_the_pod(launch)
        if not call.is_tested or (call.is_asked and changes_cluster(call))
    ]
    if not calls:
        return
    keys = (None,) if job.service_account == "default" else ()  # any may be the one that was meant for it
    bindings = context.unit.look_up(_by_subject, job.service_account, "", *keys)
    if not _own_bindings(job, context.unit):
        if cause := _near_miss(bindings, job, context.unit):
            yield Problem(
                (*POD, "serviceAccountName"),
                f"{cause}, so kubectl is forbidden",
                shown=unless_excused(context.unit),
            )
        return
    for launch, call in calls:
        for request in requests_of(call):
            if is_granted(request, job, context.unit) is False:
                yield Problem(
                    launch.place(call),
                    _message(request, call, job),
                    _advice(request),
                    shown=unless_excused(context.unit),
                )
                return


def is_granted(request: ApiRequest, job: CronJob, unit: UnitView) -> bool | None:
    """By the bindings in view. None if only a role that is out of view could grant it."""
    roles = [_rules(each, unit) for each in _own_bindings(job, unit) if _covers(each, request, job)]
    if any(_allows(rule, request) for rules in roles for rule in rules or ()):
        return True
    return None if None in roles else False


def _own_bindings(job: CronJob, unit: UnitView) -> list[Member]:
    return [
        binding
        for binding in unit.look_up(_by_subject, job.service_account, "")
        if any(_is_own(subject, binding, job) for subject in mappings_at(binding.manifest, "subjects"))
    ]


def _by_subject(unit: UnitView) -> Iterator[tuple[Hashable, Member]]:
    """Under None, and under each account's name; that is empty for a user, a group or a placeholder."""
    for binding in unit.everywhere("RoleBinding") + unit.everywhere("ClusterRoleBinding"):
        yield None, binding
        for subject in mappings_at(binding.manifest, "subjects"):
            name = str(subject.get("name"))
            yield name if subject.get("kind") == "ServiceAccount" and "$" not in name else "", binding


def _by_account(unit: UnitView) -> Iterator[tuple[Hashable, Member]]:
    return ((service_account_of(each.pod), each.member) for each in workloads(unit))


def _is_own(subject: Mapping, binding: Member, job: CronJob) -> bool:
    name = str(subject.get("name"))
    if subject.get("kind") != "ServiceAccount":
        prefix = f"system:serviceaccount:{job.namespace}"
        is_user = name.startswith(prefix) and name.endswith(f":{job.service_account}")
        groups = ("system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{job.namespace}")
        return is_user or name in groups
    namespace = str(subject.get("namespace") or binding.namespace)
    is_open = not (namespace and job.namespace) or "$" in namespace + job.namespace
    return "$" in name or (name == job.service_account and (is_open or namespace == job.namespace))


def _near_miss(bindings: list[Member], job: CronJob, unit: UnitView) -> str | None:
    for binding in bindings:
        for subject in mappings_at(binding.manifest, "subjects"):
            name, namespace = str(subject.get("name")), str(subject.get("namespace") or binding.namespace)
            if subject.get("kind") != "ServiceAccount":
                continue
            if name == job.service_account and not any(
                each.namespace == namespace
                for each in unit.namesakes("ServiceAccount", name)
                if unit.named("ServiceAccount", name)
            ):
                return (
                    f"{described(binding)} names the account in the namespace {quoted(namespace)}, "
                    f"but the job runs in {quoted(job.namespace)}"
                )
            is_used = unit.look_up(_by_account, name)
            if (
                job.service_account == "default"
                and binding.unit == unit.own.unit
                and unit.named("ServiceAccount", name)
                and not is_used
            ):
                return (
                    f"{described(binding)} is for the account {quoted(name)}, but the job runs as `default`"
                )
    return None


def _rules(binding: Member, unit: UnitView) -> list[Mapping] | None:
    """None unless they are in view."""
    reference = mapping_at(binding.manifest, "roleRef")
    kind, name = str(reference.get("kind")), str(reference.get("name"))
    role = unit.in_namespace(binding.namespace if kind == "Role" else "").named(kind, name)
    if role is None:
        return _VIEW if (kind, name) == ("ClusterRole", "view") else None
    return None if role.manifest.get("aggregationRule") else mappings_at(role.manifest, "rules")


def _covers(binding: Member, request: ApiRequest, job: CronJob) -> bool:
    if binding.kind == "ClusterRoleBinding" or request.namespace is None:
        return True
    namespace = request.namespace or job.namespace
    is_open = not (namespace and binding.namespace) or "$" in binding.namespace
    return namespace != ALL_NAMESPACES and (is_open or namespace == binding.namespace)


def _allows(rule: Mapping, request: ApiRequest) -> bool:
    verb, group, resource, name, _ = request
    names = list_at(rule, "resourceNames")
    verbs = (verb, "get") if resource == "pods/exec" else (verb,)  # over a WebSocket it is a GET
    return (
        any(each in ("*", *verbs) for each in list_at(rule, "verbs"))
        and any((each or "") in ("*", group) for each in list_at(rule, "apiGroups"))
        and any(
            each in ("*", resource, f"*/{resource.partition('/')[2]}") for each in list_at(rule, "resources")
        )
        and (not names or name is None or name in names)
    )


def _message(request: ApiRequest, call: Call, job: CronJob) -> str:
    scope = f" in the namespace {quoted(request.namespace)}" if request.namespace else ""
    scope = " across the cluster" if request.namespace == ALL_NAMESPACES else scope
    group = f" of the group {quoted(request.group)}" if request.group else ""
    return (
        f"kubectl{call.where} needs to `{request.verb}` {request.resource}{group}{scope}, "
        f"which no binding in view allows the ServiceAccount {quoted(job.service_account)}"
    )


def _advice(request: ApiRequest) -> str:
    role = "ClusterRole, with a ClusterRoleBinding" if request.namespace == ALL_NAMESPACES else "Role"
    return (
        f'add, to the {role}:\n  - apiGroups: ["{request.group}"]\n'
        f"    resources: [{request.resource}]\n    verbs: [{request.verb}]"
    )
