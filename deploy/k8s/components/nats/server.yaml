apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nats
spec:
  replicas: 3
  serviceName: nats
  # No node is ready until two of them have elected a leader.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nats}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nats
          image: nats:2.10.27-alpine
          command: [nats-server, --config, /etc/nats/cluster.conf]
          ports:
            - {name: client, containerPort: 4222}
            - {name: route, containerPort: 6222}
            - {name: websocket, containerPort: 8080}
            - {name: monitor, containerPort: 8222}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: SVC
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_SVC_PASSWORD}
            - name: SYS
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_SYS_PASSWORD}
            - name: AUTH
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_AUTH_PASSWORD}
            - name: ISSUER
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_ISSUER}
            # NATS parses a variable's value, and without quotes would take 4e2f… for a number.
            - {name: SVC_PASSWORD, value: '"$(SVC)"'}
            - {name: SYS_PASSWORD, value: '"$(SYS)"'}
            - {name: AUTH_PASSWORD, value: '"$(AUTH)"'}
            - {name: ROUTE_ADDRESS, value: '"$(POD_NAME).nats:6222"'}
            - name: ROUTES
              value: >-
                ["nats://route:$(SYS)@nats-0.nats:6222",
                "nats://route:$(SYS)@nats-1.nats:6222",
                "nats://route:$(SYS)@nats-2.nats:6222"]
            # Go's collector does not know the container's limit.
            - {name: GOMEMLIMIT, value: 1600MiB}
          # Only this asks whether its streams are current, so that an update waits for each node.
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          livenessProbe:
            httpGet: {path: "/healthz?js-enabled-only=true", port: monitor}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nats}
            - {name: data, mountPath: /data}
      volumes:
        - name: config
          configMap: {name: nats}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nats}
