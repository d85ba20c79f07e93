# Opt in with: kubectl label namespace NAME admission.cronproof/mode=deny
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cronproof-required-deny
spec:
  policyName: cronproof-required
  validationActions: [Deny, Audit]
  matchResources:
    namespaceSelector:
      matchLabels:
        admission.cronproof/mode: deny
