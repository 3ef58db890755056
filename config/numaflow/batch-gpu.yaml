# Embeds photos in batches, on a node with a GPU. With no arguments, the container takes its settings from env.
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: photo-embeddings
spec:
  vertices:
    - name: in
      source:
        http: {}
    - name: embed
      limits:
        readBatchSize: 128
      # Both containers' probes fail until the model has been downloaded and loaded.
      containerTemplate:
        livenessProbe: {initialDelaySeconds: 300}
      udf:
        container:
          image: infergate:gpu # As docs/deploying.md builds it.
          env:
            - {name: INFERGATE_NUMAFLOW_FUNCTION, value: image_embedding}
            - {name: INFERGATE_NUMAFLOW_MODE, value: batch}
            - {name: INFERGATE_DEVICE, value: cuda} # Fails to start without a GPU.
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: "1"}
          livenessProbe: {initialDelaySeconds: 300}
    - name: out
      sink:
        log: {}
    - name: errors
      sink:
        log: {}
  edges:
    - {from: in, to: embed}
    - from: embed
      to: out
      conditions:
        tags: {values: [ok]}
    - from: embed
      to: errors
      conditions:
        tags: {values: [error]}
