# Replace the words in capitals. The Google service account needs "Storage Object User" on the buckets, and each of the
# two Kubernetes service accounts needs "Workload Identity User" on it.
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
      - COPPICE_CONNECTIONS_LAKE_TYPE=gcs
      - COPPICE_CONNECTIONS_LAKE_IDENTITY=default
      - COPPICE_STORAGE_URI=gs://BUCKET/storage
      - COPPICE_STORAGE_CONNECTION=lake
  - name: coppice-worker-pod
    behavior: replace
    files: [worker-pod.yaml]
  - name: coppice-retrain
    behavior: merge
    literals:
      - 'dataset.json={"uris": ["gs://BUCKET/yellow/*.parquet"], "connection": "lake"}'
patches:
  - target: {kind: ServiceAccount}
    patch: |
      kind: ServiceAccount
      metadata:
        name: any
        annotations: {iam.gke.io/gcp-service-account: NAME@PROJECT.iam.gserviceaccount.com}
