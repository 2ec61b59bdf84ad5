# Each Monday: take a new snapshot of the files, and train on it.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: coppice-retrain
spec:
  schedule: "0 3 * * 1"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: retrain
              image: curlimages/curl:8.16.0
              command: [sh, -ec]
              # The job's name is its idempotency key, so a pod that is retried waits for the same training.
              args:
                - |
                  call() { echo "Authorization: Bearer $KEY" | curl -sS --fail-with-body -H @- "$@"; }
                  call -X PUT "$API/datasets/taxi" -d @/requests/dataset.json
                  job=$(call "$API/jobs?wait=21600" -H "Idempotency-Key: $JOB" -d @/requests/job.json)
                  echo "$job"
                  echo "$job" | grep -q '"state":"succeeded"'
              env:
                - {name: API, value: "http://coppice:8080/api/v1"}
                - name: KEY
                  valueFrom: {secretKeyRef: {name: coppice, key: retrain-key}}
                - name: JOB
                  valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}}
              resources:
                requests: {cpu: 10m, memory: 16Mi}
                limits: {memory: 64Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: requests, mountPath: /requests, readOnly: true}
          volumes:
            - {name: requests, configMap: {name: coppice-retrain}}
