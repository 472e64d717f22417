apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-service
spec:
  template:
    spec:
      containers:
        - name: crosspoll
          env:
            - name: NATS_SVC_PASSWORD
              valueFrom:
                secretKeyRef: {name: crosspoll, key: NATS_SVC_PASSWORD}
            - name: CROSSPOLL_NATS_URL
              valueFrom: null
              value: "nats://svc:$(NATS_SVC_PASSWORD)@nats-0.nats:4222,\
                nats://svc:$(NATS_SVC_PASSWORD)@nats-1.nats:4222,\
                nats://svc:$(NATS_SVC_PASSWORD)@nats-2.nats:4222"
