# What the gateway needs to let devices in, and to cut them off.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: the-gateway
spec:
  template:
    spec:
      containers:
        - name: crosspoll
          env:
            - name: CROSSPOLL_NATS_ISSUER_SEED
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_ISSUER_SEED}
            - name: NATS_AUTH_PASSWORD
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_AUTH_PASSWORD}
            - name: NATS_SYS_PASSWORD
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_SYS_PASSWORD}
            - name: CROSSPOLL_NATS_AUTH_URL
              value: "nats://auth:$(NATS_AUTH_PASSWORD)@nats-0.nats:4222,\
                nats://auth:$(NATS_AUTH_PASSWORD)@nats-1.nats:4222,\
                nats://auth:$(NATS_AUTH_PASSWORD)@nats-2.nats:4222"
            - name: CROSSPOLL_NATS_SYS_URL
              value: "nats://sys:$(NATS_SYS_PASSWORD)@nats-0.nats:4222,\
                nats://sys:$(NATS_SYS_PASSWORD)@nats-1.nats:4222,\
                nats://sys:$(NATS_SYS_PASSWORD)@nats-2.nats:4222"
