# Replace the words in capitals. The managed identity needs "Storage Blob Data Contributor" on the account, and a
# federated credential for each of the two service accounts.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: coppice
resources: [../base]
images:
  - {name: coppice, newName: REGISTRY/coppice, newTag: cuda}
replacements:
  - source: {kind: Deployment, fieldPath: "spec.template.spec.containers.[name=service].image"}
    targets:
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.spec.containers.[name=service].env.[name=COPPICE_CLUSTER_POD_IMAGE].value"]
configMapGenerator:
  - name: coppice-settings
    behavior: merge
    literals:
      - COPPICE_CONNECTIONS_LAKE_TYPE=azure
      - COPPICE_CONNECTIONS_LAKE_ACCOUNT=ACCOUNT
      - COPPICE_CONNECTIONS_LAKE_IDENTITY=default
      - COPPICE_STORAGE_URI=az://coppice/storage
      - COPPICE_STORAGE_CONNECTION=lake
  - name: coppice-worker-pod
    behavior: replace
    files: [worker-pod.yaml]
patches:
  - target: {kind: ServiceAccount}
    patch: |
      kind: ServiceAccount
      metadata:
        name: any
        annotations: {azure.workload.identity/client-id: CLIENT-ID}
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/metadata/labels/azure.workload.identity~1use, value: "true"}
