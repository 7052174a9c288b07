# mcp-server-kubernetes 4.1.7, read from its listing and its source.
# A grant names its namespaces with a condition on /namespace. The schemas refuse the ways around it, except
# in kubernetes.apply, .patch, .exec, .helm and .kubectl, whose real target is inside a document or a command.
# No tool takes a file on the server's disk: filename, patchFile and valuesFile are refused.
# Left out: kubectl_create, whose flags can read such files (kubectl_apply does its job); cleanup; kubectl_reconnect;
# and the server's resources and prompts, which no namespace limits.
owner: platform-team
tools:
  kubectl_get:
    capability: kubernetes.read
    kind: read
    pin: sha256:3a83385b91539c5ee156741c6abb8c6f12c555356fd1521bb252822f3407c637
    schema:
      type: object
      properties:
        # Only types that live in a namespace, since kubectl ignores the namespace for nodes, cluster roles and the
        # like. Secrets are left out, and so is a list such as pods,secrets. Add your own namespaced types.
        # prettier-ignore
        resourceType: &type
          enum: [pod, pods, po, deployment, deployments, deploy, statefulset, statefulsets, sts, daemonset,
            daemonsets, ds, replicaset, replicasets, rs, job, jobs, cronjob, cronjobs, cj, service, services,
            svc, ingress, ingresses, ing, endpoints, configmap, configmaps, cm, persistentvolumeclaim,
            persistentvolumeclaims, pvc, horizontalpodautoscaler, horizontalpodautoscalers, hpa, event,
            events]
        # Neither a flag of kubectl nor TYPE/NAME.
        name: &name { type: string, pattern: "^[a-z0-9][a-z0-9.-]*$" }
        # The tool gets this default. Without a namespace it would list the events of all of them.
        namespace: &namespace { type: string, pattern: "^[a-z0-9][a-z0-9-]*$", default: default }
        output: { enum: [json, yaml, wide, name, custom] }
        allNamespaces: &never { const: false }
        labelSelector: &text { type: string }
        fieldSelector: *text
        sortBy: *text
        # Another context is another cluster or user. Run one server for each.
        context: &context { const: "" }
      required: [resourceType]
  kubectl_describe:
    capability: kubernetes.read
    kind: read
    pin: sha256:6885509b7119e7f5ff9fcfe3f3d5803db1f4ebce86dfd45bbe14d355747fc54e
    schema:
      type: object
      properties:
        resourceType: *type
        name: *name
        namespace: *namespace
        context: *context
        allNamespaces: *never
      required: [resourceType, name]
  kubectl_logs:
    capability: kubernetes.logs
    kind: read
    pin: sha256:69501cdac50bd97a2506ef10497e870c512730c830ed0dc17b442b1ac23782b9
    schema:
      type: object
      properties:
        resourceType: { enum: [pod, deployment, job, cronjob] }
        name: *name
        namespace: *namespace
        container: *name
        tail: { type: number }
        since: *text
        sinceTime: *text
        timestamps: { type: boolean }
        previous: { type: boolean }
        # The call would never return.
        follow: *never
        labelSelector: *text
        context: *context
      required: [resourceType, name]
    labels: [untrusted]
  explain_resource:
    capability: kubernetes.discover
    kind: read
    pin: sha256:4241d6acfa17c81eacf3f12b6a8331db682d5c131f6d8a40a9f3db0fe6675092
    schema:
      type: object
      properties:
        resource: { type: string, pattern: '^\w[\w.]*$' }
        apiVersion: *text
        recursive: { type: boolean }
        context: *context
        output: { enum: [plaintext, plaintext-openapiv2] }
      required: [resource]
  list_api_resources:
    capability: kubernetes.discover
    kind: read
    pin: sha256:07f2be4942a22052b05ced300623b4069bc8abefd52c27419f9cca3ac44122de
    schema:
      type: object
      properties:
        apiGroup: *text
        namespaced: { type: boolean }
        context: *context
        verbs: { type: array, items: *text }
        output: { enum: [wide, name, no-headers] }
  ping:
    capability: kubernetes.discover
    kind: read
    pin: sha256:db7e94a73761a7deaa9033daf6b84ca3845c43c69892336618f6cf4381c12516
  kubectl_context:
    capability: kubernetes.discover
    kind: read
    pin: sha256:2f3b1693f71b5be4e3d5badd3f33fe6e7f084484b456abfeaf7205184baeade4
    schema:
      type: object
      properties:
        # Not set, which would send every later call, by anyone, to another cluster.
        operation: { enum: [list, get], default: list }
        showCurrent: { type: boolean }
        detailed: { type: boolean }
        output: { enum: [json, yaml, name, custom] }
  kubectl_scale:
    capability: kubernetes.operate
    kind: write
    pin: sha256:77be589821a28ff4bcbf8cf9c9df5b9abad1604bf6f9f2c29115ccb51344ab1b
    schema:
      type: object
      properties:
        name: *name
        namespace: *namespace
        replicas: { type: integer, minimum: 0 }
        resourceType: { enum: [deployment, statefulset, replicaset] }
        context: *context
      required: [name, replicas]
  kubectl_rollout:
    capability: kubernetes.operate
    kind: write
    pin: sha256:c8e9c17b3d3028395557478b02587174af01c8d60099a86c84cdabece0e31db8
    schema:
      type: object
      properties:
        subCommand: { enum: [history, pause, restart, resume, status, undo] }
        resourceType: { enum: [deployment, daemonset, statefulset] }
        name: *name
        namespace: *namespace
        revision: { type: number }
        toRevision: { type: number }
        timeout: &word { type: string, pattern: '^[\w.-]*$' }
        watch: { type: boolean }
        context: *context
      required: [name]
  kubectl_delete:
    # One object, by its name. A manifest or a selector would hide what is deleted.
    capability: kubernetes.delete
    kind: destructive
    pin: sha256:93baa1d8fa616184406d09619801a1d83afb8da14dc7e4295fa4a7cff1920da6
    schema:
      type: object
      properties:
        resourceType: *type
        name: *name
        namespace: *namespace
        allNamespaces: *never
        force: { type: boolean }
        gracePeriodSeconds: { type: number }
        context: *context
      required: [resourceType, name]
  kubectl_patch:
    # A patch can give a pod another image, command, secret or service account.
    capability: kubernetes.patch
    kind: destructive
    pin: sha256:0a447d84fba6a9ee24e5c55fe43f8ccf3106965932cd8855ba514fe099ae14d2
    schema:
      type: object
      properties:
        resourceType: *type
        name: *name
        namespace: *namespace
        patchType: { enum: [strategic, merge, json] }
        patchData: { type: object, additionalProperties: true }
        dryRun: { type: boolean }
        context: *context
      required: [resourceType, name, patchData]
  kubectl_apply:
    # The manifest says what is created, and /namespace does not limit it: it may hold a ClusterRoleBinding.
    capability: kubernetes.apply
    kind: destructive
    pin: sha256:1bf1a99e457959b4422aab75eb222ecdf97f19cf3a3acbbf817cfcdb94d5875e
    schema:
      type: object
      properties:
        manifest: *text
        namespace: *namespace
        dryRun: { type: boolean }
        force: { type: boolean }
        context: *context
      required: [manifest]
  exec_in_pod:
    # It runs code in the pod, with the pod's secrets. The paths are the pod's, so this is no command target.
    capability: kubernetes.exec
    kind: destructive
    pin: sha256:03331e840056d536c17659e5bc9e81c1fba22c3e2dd812c76ae760e98af38266
    schema:
      type: object
      properties:
        name: *name
        namespace: *namespace
        command: { type: array, items: *text }
        container: *name
        timeout: { type: number }
        context: *context
      required: [name, command]
    labels: [untrusted]
  install_helm_chart:
    # A chart, like a manifest, can create anything.
    capability: kubernetes.helm
    kind: destructive
    pin: sha256:59d710772f9602755672bf6108af0b90de794d7b59b3a4ef5d42048c581f3a92
    schema:
      type: object
      properties:
        name: *name
        # REPOSITORY/CHART, from a repository that the server has already. A URL or a folder is refused.
        chart: { type: string, pattern: '^\w[\w-]*/\w[\w.-]*$' }
        namespace: *namespace
        context: *context
        values: { type: object, additionalProperties: true }
        createNamespace: { type: boolean }
      required: [name, chart]
  upgrade_helm_chart:
    capability: kubernetes.helm
    kind: destructive
    pin: sha256:baaaf692933e3ea494e9c19945aa627f681c36994f156d51108d5ae889167698
    schema:
      type: object
      properties:
        name: *name
        chart: { type: string, pattern: '^\w[\w-]*/\w[\w.-]*$' }
        namespace: *namespace
        context: *context
        values: { type: object, additionalProperties: true }
      required: [name, chart]
  uninstall_helm_chart:
    capability: kubernetes.helm
    kind: destructive
    pin: sha256:ce652ad18c07b3f792771131ebe6f2a0c9d006b7758a505a761b9b974ce7c291
    schema:
      type: object
      properties:
        name: *name
        namespace: *namespace
        context: *context
      required: [name]
  port_forward:
    # It opens a port of the cluster on the server's machine.
    capability: kubernetes.forward
    kind: write
    pin: sha256:c1424f92a8a491d43b9199505ce5ddf3828bb479e7b0e1149b3a140b136343c0
    schema:
      type: object
      properties:
        resourceType: { enum: [pod, service, deployment] }
        resourceName: *name
        localPort: { type: number }
        targetPort: { type: number }
        namespace: *namespace
      required: [resourceType, resourceName, localPort, targetPort]
  stop_port_forward:
    capability: kubernetes.forward
    kind: write
    pin: sha256:98cddfbbd1a3a25eeea8d2845ab12c66a61449a47d4a8c22687954348fc96868
    schema:
      type: object
      properties:
        id: *text
      required: [id]
  node_management:
    capability: kubernetes.nodes
    kind: destructive
    pin: sha256:1408132882ddc48d848d00dd18682dafaa81b5894e57203c91d18075fe302de3
    schema:
      type: object
      properties:
        operation: { enum: [cordon, drain, uncordon] }
        nodeName: *name
        force: { type: boolean }
        gracePeriod: { type: number }
        deleteLocalData: { type: boolean }
        ignoreDaemonsets: { type: boolean }
        timeout: *word
        dryRun: { type: boolean }
        confirmDrain: { type: boolean }
      required: [operation]
  kubectl_generic:
    # Any kubectl command. Its args and flags can override every other argument.
    capability: kubernetes.kubectl
    kind: destructive
    pin: sha256:8b6d9b16d422342f20d4d0f92cd83f6033499cbb4f010fea2311ab74591dde19
    schema:
      type: object
      properties:
        command: *text
        subCommand: *text
        resourceType: *text
        name: *text
        namespace: *namespace
        allNamespaces: *never
        outputFormat: { enum: [json, yaml, wide, name, custom] }
        flags: { type: object, additionalProperties: true }
        args: { type: array, items: *text }
        context: *context
      required: [command]
