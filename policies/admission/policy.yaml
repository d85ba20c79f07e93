# The required properties, enforced by the API server itself (Kubernetes 1.30 and later).
# It applies only to namespaces that opt in: see the two bindings.
#
# The server fills in concurrencyPolicy and both history limits before admission, so no policy can tell
# that they were left out. Only `cronproof lint` on the files can.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cronproof-required
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [batch]
        apiVersions: [v1]
        resources: [cronjobs]
        operations: [CREATE, UPDATE]
  matchConditions:
    # An old CronJob can always be suspended, resumed, relabelled and deleted (which may edit finalizers).
    - name: changes-what-runs
      expression: >-
        oldObject == null
        || object.spec.schedule != oldObject.spec.schedule
        || object.spec.?timeZone != oldObject.spec.?timeZone
        || object.spec.?concurrencyPolicy != oldObject.spec.?concurrencyPolicy
        || object.spec.?startingDeadlineSeconds != oldObject.spec.?startingDeadlineSeconds
        || object.spec.jobTemplate != oldObject.spec.jobTemplate
  variables:
    - name: unpinned
      expression: >-
        (object.spec.jobTemplate.spec.template.spec.?initContainers.orValue([])
          + object.spec.jobTemplate.spec.template.spec.containers
        ).filter(container, !container.?image.orValue('').matches(
          r'^(([A-Za-z0-9][-A-Za-z0-9.]*|\[[0-9a-fA-F:]+\])(:[0-9]+)?/)?'
          + r'[a-z0-9]+((\.|__?|-+|/)[a-z0-9]+)*(:\w[-\w.]{0,127})?'
          + r'@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$'
        )).map(container, container.name)
  validations:
    - expression: size(variables.unpinned) == 0
      message: "image-digest: pin every image by digest, as in image: NAME@sha256:<64 hex digits>"
      messageExpression: >-
        'image-digest: pin the image of ' + variables.unpinned.join(', ')
        + ' by digest, as in image: NAME@sha256:<64 hex digits>'
    - expression: has(object.spec.timeZone)
      message: "time-zone: set spec.timeZone, such as Etc/UTC"
    - expression: has(object.spec.startingDeadlineSeconds)
      message: "starting-deadline: set spec.startingDeadlineSeconds to how late a run may still start"
    - expression: has(object.spec.jobTemplate.spec.activeDeadlineSeconds)
      message: "active-deadline: set spec.jobTemplate.spec.activeDeadlineSeconds, so that a hung run ends"
