grants:
  - id: kubernetes-discover
    roles: [developer]
    capabilities: [kubernetes.discover]
  - id: kubernetes-everyday
    roles: [developer]
    capabilities: [kubernetes.read, kubernetes.logs, kubernetes.operate]
    when:
      /namespace: &kubernetes-namespaces { in: [staging] }
      /replicas: { min: 1, max: 10, optional: true }
  # The approver must read the manifest, the patch or the command: it can reach beyond the namespace.
  - id: kubernetes-change
    roles: [developer]
    capabilities: [kubernetes.delete, kubernetes.patch, kubernetes.apply, kubernetes.exec]
    when:
      /namespace: *kubernetes-namespaces
    approval: { roles: [sre] }
