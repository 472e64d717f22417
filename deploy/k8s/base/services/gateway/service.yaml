apiVersion: v1
kind: Service
metadata:
  name: crosspoll
spec:
  selector: {app.kubernetes.io/name: crosspoll}
  ports:
    - {name: http, port: 8640, targetPort: http}
