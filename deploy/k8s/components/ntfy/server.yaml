# One server: a second would not know the first's subscribers. The router retries while it is away.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ntfy
spec:
  serviceName: ntfy
  selector:
    matchLabels: {app.kubernetes.io/name: ntfy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ntfy}
    spec:
      automountServiceAccountToken: false
      # The links would be named NTFY_*, like its settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: ntfy
          image: binwiederhier/ntfy:v2.21.0
          command: [ntfy, serve]
          ports:
            - {name: http, containerPort: 2586}
          env:
            - {name: NTFY_LISTEN_HTTP, value: "0.0.0.0:2586"}
            - name: NTFY_BASE_URL
              valueFrom:
                configMapKeyRef: {name: crosspoll, key: CROSSPOLL_NTFY_URL}
            - {name: NTFY_BEHIND_PROXY, value: "true"}
            - {name: NTFY_WEB_ROOT, value: disable}
            - {name: NTFY_CACHE_FILE, value: /var/lib/ntfy/cache.db}
            # Whoever knows a topic's random name may read it. Only the router may publish.
            - {name: NTFY_AUTH_FILE, value: /var/lib/ntfy/users.db}
            - {name: NTFY_AUTH_DEFAULT_ACCESS, value: read-only}
            - {name: NTFY_AUTH_ACCESS, value: "router:*:rw"}
            # A user must have a password's hash. This is all zero bits, which no password gives.
            - name: NTFY_AUTH_USERS
              value: router:$2a$10$.....................................................:user
            - name: ROUTER_TOKEN
              valueFrom:
                secretKeyRef: {name: crosspoll-ntfy, key: TOKEN}
            - {name: NTFY_AUTH_TOKENS, value: "router:$(ROUTER_TOKEN)"}
            # Or the whole team's cards would share one visitor's request every 5 seconds.
            - name: NTFY_VISITOR_REQUEST_LIMIT_EXEMPT_HOSTS
              value: 10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16,fc00::/7
          livenessProbe:
            httpGet: {path: /v1/health, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /v1/health, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {cpu: 500m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/ntfy}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
