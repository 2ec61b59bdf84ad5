apiVersion: apps/v1
kind: Deployment
metadata:
  name: coppice
spec:
  # The catalog is SQLite on the volume. With COPPICE_DATABASE_URL there may be several replicas, and no volume.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: coppice, app.kubernetes.io/component: service}
  template:
    metadata:
      labels: {app.kubernetes.io/name: coppice, app.kubernetes.io/component: service}
    spec:
      serviceAccountName: coppice
      # They would come as variables named COPPICE_PORT and the like.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: service
          image: coppice:cuda
          args: [serve]
          ports:
            - {name: http, containerPort: 8080}
          envFrom:
            - configMapRef: {name: coppice-settings}
          env:
            - name: COPPICE_API_KEYS
              valueFrom: {secretKeyRef: {name: coppice, key: api-keys}}
            # The Service has no outside address. Expose it only through an Ingress or a mesh that ends TLS.
            - name: COPPICE_BEHIND_TLS_PROXY
              value: "true"
            - name: COPPICE_CLUSTER_POD_IMAGE
              value: coppice:cuda
            - name: COPPICE_CLUSTER_POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: COPPICE_CLUSTER_POD_OWNER
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          # It predicts on the CPU. For a GPU, add the limit nvidia.com/gpu: 1 and the workers' tolerations.
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 8Gi}
          startupProbe:
            httpGet: {path: /q/health/live, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /q/health/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /q/health/ready, port: http}
            periodSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: worker-pod, mountPath: /etc/coppice, readOnly: true}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: coppice}}
        - {name: tmp, emptyDir: {}}
        - {name: worker-pod, configMap: {name: coppice-worker-pod}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: coppice
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 32Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: coppice
spec:
  selector: {app.kubernetes.io/name: coppice, app.kubernetes.io/component: service}
  ports:
    - {name: http, port: 8080, targetPort: http}
    # The same listener. An Ingress or a mesh needs a port that it knows to be HTTP/2.
    - {name: grpc, port: 8081, targetPort: http, appProtocol: kubernetes.io/h2c}
