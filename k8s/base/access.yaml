apiVersion: v1
kind: Namespace
metadata:
  name: coppice
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: coppice
---
# Workers have a cloud identity, and no right in the cluster.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: coppice-worker
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: coppice
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: coppice
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: coppice}
subjects:
  - {kind: ServiceAccount, name: coppice}
