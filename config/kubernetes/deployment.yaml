apiVersion: apps/v1
kind: Deployment
metadata:
  name: infergate
spec:
  # The autoscaler owns `replicas`.
  selector:
    matchLabels: {app.kubernetes.io/name: infergate}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: infergate}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # More than shutdown.grace_seconds.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: infergate}
      containers:
        - name: gateway
          image: infergate:cpu
          args: [serve, --config, /etc/infergate/infergate.yaml]
          env:
            - name: INFERGATE_AUTH_TOKEN
              valueFrom:
                secretKeyRef: {name: infergate, key: token}
          ports:
            - {name: flight, containerPort: 8815}
          resources:
            requests: {cpu: "4", memory: 4Gi}
            # The CPU limit sets the number of workers. Without it, there would be one for each core of the node.
            limits: {cpu: "4", memory: 4Gi}
          # The port opens before the models load, so a long download needs no allowance here.
          startupProbe:
            httpGet: {path: /health/live, port: flight}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /health/ready, port: flight}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /health/live, port: flight}
            timeoutSeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/infergate, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: settings
          configMap: {name: infergate}
        - name: tmp
          emptyDir: {sizeLimit: 10Gi}
