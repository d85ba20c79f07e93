# Opt in with: kubectl label namespace NAME admission.cronproof/mode=warn
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cronproof-required-warn
spec:
  policyName: cronproof-required
  validationActions: [Warn, Audit]
  matchResources:
    namespaceSelector:
      matchLabels:
        admission.cronproof/mode: warn
