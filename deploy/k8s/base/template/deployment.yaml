apiVersion: v1
kind: ServiceAccount
metadata:
  name: crosspoll
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crosspoll
spec:
  # No `replicas`: each apply would undo the autoscaler's choice.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  # On an empty database, a pod is ready only when it has read the whole log.
  progressDeadlineSeconds: 3600
  template:
    spec:
      serviceAccountName: crosspoll
      automountServiceAccountToken: false
      # The links would be named CROSSPOLL_*, like the settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: crosspoll}
      containers:
        - name: crosspoll
          image: crosspoll
          command: [crosspoll, serve, $(SERVICE), --port, "8640"]
          ports:
            - {name: http, containerPort: 8640}
          envFrom:
            - configMapRef: {name: crosspoll}
          env:
            - name: SERVICE
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['app.kubernetes.io/component']"}
            # The usual place, under its home, is read-only.
            - {name: CROSSPOLL_CACHE, value: /tmp/cache}
            - name: CROSSPOLL_SECRET_KEY
              valueFrom:
                secretKeyRef: {name: crosspoll, key: SECRET_KEY}
            # For outside servers. The component that runs a server replaces its URL.
            - name: CROSSPOLL_NATS_URL
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_URL}
            - name: CROSSPOLL_POSTGRES_URL
              valueFrom:
                secretKeyRef: {name: crosspoll, key: POSTGRES_URL}
            - name: CROSSPOLL_REDIS_URL
              valueFrom:
                secretKeyRef: {name: crosspoll, key: REDIS_URL}
          # None asks /health/deep: one server's outage would restart or unlist every pod at once.
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 192Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          # Past this the pod is evicted, before it can fill its node's disk.
          emptyDir: {sizeLimit: 1Gi}
