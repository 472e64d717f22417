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
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: crosspoll, key: POSTGRES_PASSWORD}
            - name: CROSSPOLL_POSTGRES_URL
              valueFrom: null
              value: postgresql://crosspoll:$(POSTGRES_PASSWORD)@postgres:5432/crosspoll
