# Balances by connection, which suits Databend: it opens one for each exchange.
apiVersion: v1
kind: Service
metadata:
  name: infergate
spec:
  selector: {app.kubernetes.io/name: infergate}
  ports:
    - {name: flight, port: 8815, targetPort: flight}
---
# Resolves to every ready pod. RisingWave keeps its connections, and balances over these addresses itself.
apiVersion: v1
kind: Service
metadata:
  name: infergate-headless
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: infergate}
  ports:
    - {name: flight, port: 8815, targetPort: flight}
