# Spark adds the image, the command, the requests for cores, memory and a GPU, and a scratch volume.
apiVersion: v1
kind: Pod
metadata:
  labels: {app.kubernetes.io/name: coppice, app.kubernetes.io/component: worker}
spec:
  serviceAccountName: coppice-worker
  enableServiceLinks: false
  nodeSelector:
    # Autopilot and node auto-provisioning choose the machine by it: nvidia-l4, nvidia-tesla-t4, nvidia-h100-80gb and so on.
    cloud.google.com/gke-accelerator: GPU_TYPE
    # CUDA 13 needs driver 580. A node pool of your own has this label if it was made with gpu-driver-version=latest.
    cloud.google.com/gke-gpu-driver-version: latest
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
