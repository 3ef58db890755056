# The replicas' settings. config/default.yaml explains every key.
shutdown:
  # Callers keep arriving until the Services and their DNS records have dropped the pod.
  notice_seconds: 10
  grace_seconds: 40
