# One GPU for each replica.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

images:
  - {name: infergate, newTag: gpu}

patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: infergate
      spec:
        # A rollout must not wait for a spare GPU.
        strategy:
          rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
        template:
          spec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: gateway
                resources:
                  requests: {memory: 8Gi}
                  limits: {memory: 8Gi, nvidia.com/gpu: "1"}
  # A busy GPU leaves the CPU idle, so this scales by the queue. It needs an adapter for custom metrics.
  - patch: |
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata:
        name: infergate
      spec:
        metrics:
          - type: Pods
            pods:
              metric: {name: infergate_model_waiting}
              target: {type: AverageValue, averageValue: "128"}
