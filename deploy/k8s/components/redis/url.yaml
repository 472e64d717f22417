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
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: crosspoll, key: REDIS_PASSWORD}
            - name: CROSSPOLL_REDIS_URL
              valueFrom: null
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
