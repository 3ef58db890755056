# From the repository's root: ./infergate functions --config examples/infergate.yaml
functions: examples/target

settings:
  stock:
    url: http://127.0.0.1:8080/stock
