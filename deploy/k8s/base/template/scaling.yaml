apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: crosspoll
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: crosspoll}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        # Not a share of the request: a replica can use a whole core, however little it reserves.
        target: {type: AverageValue, averageValue: 600m}
  behavior:
    # Every change deals the partitions out again.
    scaleUp: {stabilizationWindowSeconds: 60}
    scaleDown: {stabilizationWindowSeconds: 600}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crosspoll
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: crosspoll}
