# kubectl apply -k config/kubernetes, after the steps in docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [deployment.yaml, service.yaml, scaling.yaml]

# Add `gpu`, `risingwave`, or both.
components: []

# Where you pushed the image.
images:
  - {name: infergate, newName: registry.example.org/infergate}

# Its name ends in a digest, so that a change restarts the pods.
configMapGenerator:
  - {name: infergate, files: [infergate.yaml]}
