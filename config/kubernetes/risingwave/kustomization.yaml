# RisingWave cannot send a token, so a network policy decides who may call.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [network-policy.yaml]

patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: infergate
      spec:
        template:
          spec:
            containers:
              - name: gateway
                env:
                  - {name: INFERGATE_AUTH_TOKEN, $patch: delete}
                  - {name: INFERGATE_AUTH_ANONYMOUS, value: "true"}
