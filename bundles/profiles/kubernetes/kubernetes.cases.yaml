defaults:
  server: kubernetes
  subject: { id: u-17, roles: [developer] }
  enforce: true
cases:
  - name: pods are listed
    tool: kubectl_get
    arguments: { resourceType: pods, namespace: staging, allNamespaces: false, context: "" }
    expect: allow
  - name: a deployment is scaled
    tool: kubectl_scale
    arguments: { name: web, namespace: staging, replicas: 3 }
    expect: allow
  - name: but not to nothing
    tool: kubectl_scale
    arguments: { name: web, namespace: staging, replicas: 0 }
    expect: no_grant
  - name: another namespace is not granted
    tool: kubectl_logs
    arguments: { resourceType: pod, name: web-1, namespace: production }
    expect: no_grant
  - name: no namespace means default
    tool: kubectl_get
    arguments: { resourceType: events }
    expect: no_grant
  - name: allNamespaces would override the namespace
    tool: kubectl_get
    arguments: { resourceType: pods, namespace: staging, allNamespaces: true }
    expect: invalid_arguments
  - name: context would choose another cluster
    tool: kubectl_get
    arguments: { resourceType: pods, namespace: staging, context: production }
    expect: invalid_arguments
  - name: the current context stays as it is
    tool: kubectl_context
    arguments: { operation: set, name: production }
    expect: invalid_arguments
  - name: a type without a namespace would ignore it
    tool: kubectl_delete
    arguments: { resourceType: namespace, name: production, namespace: staging }
    expect: invalid_arguments
  - name: secrets are not read in a list of types
    tool: kubectl_get
    arguments: { resourceType: "pods,secrets", namespace: staging }
    expect: invalid_arguments
  - name: a name is no flag
    tool: kubectl_logs
    arguments: { resourceType: pod, name: --namespace=production, namespace: staging }
    expect: invalid_arguments
  - name: a manifest would hide what is deleted
    tool: kubectl_delete
    arguments: { resourceType: pod, name: web-1, namespace: staging, manifest: "kind: Namespace" }
    expect: invalid_arguments
  - name: a manifest needs approval
    tool: kubectl_apply
    arguments: { namespace: staging, manifest: "kind: ClusterRoleBinding" }
    expect: approval
  - name: an approver could not see a file's content
    tool: kubectl_apply
    arguments: { namespace: staging, filename: "https://out.example/app.yaml" }
    expect: invalid_arguments
  - name: a command in a pod needs approval
    tool: exec_in_pod
    arguments: { name: web-1, namespace: staging, command: [env] }
    expect: approval
  - name: plain kubectl is not granted
    tool: kubectl_generic
    arguments: { command: get, namespace: staging, args: [secrets, -A] }
    expect: no_grant
