# For a Prometheus in the cluster, whose account may list pods and whose namespace has the label
# crosspoll/monitoring=true.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: crosspoll
    # Pods, not a Service: every replica has its own counters, and one that is not ready has news.
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [crosspoll]}
        selectors:
          - {role: pod, label: app.kubernetes.io/name=crosspoll}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
