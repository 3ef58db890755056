apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: infergate
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: infergate}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  behavior:
    # A replica takes its cache of results with it.
    scaleDown: {stabilizationWindowSeconds: 600}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: infergate
spec:
  maxUnavailable: 1
  # A pod that cannot load its models must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: infergate}
