# Turns {"camera": "gate", "image": "BASE64"} into a message per object, best first. People get an edge of their own.
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: objects-in-order
spec:
  vertices:
    - name: in
      source:
        http: {}
    - name: detect
      scale: {min: 1, max: 1} # Replicas would overtake one another.
      limits:
        readBatchSize: 1 # Numaflow keeps order only with 1.
      # Both containers' probes fail until the model has been downloaded and loaded.
      containerTemplate:
        livenessProbe: {initialDelaySeconds: 300}
      udf:
        container:
          image: infergate:cpu # As docs/deploying.md builds it.
          args: [numaflow, objects_inference, --mode, stream, --keep-input, --tag, object_name]
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          livenessProbe: {initialDelaySeconds: 300}
    - name: out
      sink:
        log: {}
    - name: people
      sink:
        log: {}
    - name: errors
      sink:
        log: {}
  edges:
    - {from: in, to: detect}
    - from: detect
      to: out
      conditions:
        tags: {values: [ok]}
    - from: detect
      to: people
      conditions:
        tags: {values: [person]}
    - from: detect
      to: errors
      conditions:
        tags: {values: [error]}
