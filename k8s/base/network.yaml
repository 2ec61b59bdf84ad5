# XGBoost's tracker and workers accept anyone, on ports that they choose. So only Coppice's own pods may reach them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: coppice-pool
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: coppice}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: coppice}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: coppice-api
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: coppice, app.kubernetes.io/component: service}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: http}
