# In memory only: its counters are reloaded from Postgres, and cards flow while it is away.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis
spec:
  # Two at once would each hold a part of the counts.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8.8.0-alpine
          command: [redis-server]
          args: [--bind, 0.0.0.0, --requirepass, $(REDIS_PASSWORD), --save, "",
                 --maxmemory, 192mb, --maxmemory-policy, allkeys-lru]
          ports:
            - {name: redis, containerPort: 6379}
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: crosspoll, key: REDIS_PASSWORD}
          livenessProbe:
            tcpSocket: {port: redis}
          readinessProbe:
            tcpSocket: {port: redis}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {cpu: 500m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
