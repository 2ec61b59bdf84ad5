# Spark adds the image, the command, the requests for cores, memory and a GPU, and a scratch volume.
apiVersion: v1
kind: Pod
metadata:
  labels: {app.kubernetes.io/name: coppice, app.kubernetes.io/component: worker}
spec:
  serviceAccountName: coppice-worker
  enableServiceLinks: false
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: worker
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: shared-memory, mountPath: /dev/shm}
  # NCCL needs more of it than a container gets.
  volumes:
    - {name: shared-memory, emptyDir: {medium: Memory}}
