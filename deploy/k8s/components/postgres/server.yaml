# One server, with no standby: everything in it can be rebuilt from the log.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: pgvector/pgvector:0.8.1-pg18
          args: [postgres, --max_connections=650, --shared_buffers=256MB]
          ports:
            - {name: postgres, containerPort: 5432}
          env:
            - {name: POSTGRES_USER, value: crosspoll}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: crosspoll, key: POSTGRES_PASSWORD}
            # Built in, so that no upgrade of the image's locales can reorder an index.
            - name: POSTGRES_INITDB_ARGS
              value: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8
          # No liveness probe: killing a server that is recovering only makes it begin again.
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=crosspoll]
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
