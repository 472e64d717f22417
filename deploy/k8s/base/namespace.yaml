apiVersion: v1
kind: Namespace
metadata:
  name: crosspoll
  labels:
    pod-security.kubernetes.io/enforce: restricted
    # Enforcement refuses a pod later and quietly. This tells whoever applies its Deployment.
    pod-security.kubernetes.io/warn: restricted
---
# No traffic but name look-ups, unless another policy allows it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    # To any address, because a node-local DNS cache is not a pod that a selector could name.
    - ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
