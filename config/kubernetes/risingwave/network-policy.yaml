apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: infergate
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: infergate}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {infergate-caller: "true"}
      ports:
        - {port: flight}
