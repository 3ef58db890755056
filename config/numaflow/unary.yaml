# Passes on the photos that show a cat, unchanged, and drops the others. Each message is one image file.
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: cat-photos
spec:
  vertices:
    - name: in
      source:
        http: {}
    - name: match
      limits:
        readBatchSize: 32
      # Both containers' probes fail until the model has been downloaded and loaded.
      containerTemplate:
        livenessProbe: {initialDelaySeconds: 300}
      udf:
        container:
          image: infergate:cpu # As docs/deploying.md builds it.
          args: [numaflow, is_match, --filter, --arg, "text=a photo of a cat"]
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          livenessProbe: {initialDelaySeconds: 300}
    - name: out
      sink:
        log: {}
    - name: errors
      sink:
        log: {}
  edges:
    - {from: in, to: match}
    - from: match
      to: out
      conditions:
        tags: {values: [ok]}
    - from: match
      to: errors
      conditions:
        tags: {values: [error]}
