# The proxy, in front of the servers in ../proxy.yaml. ../README.md has the Secret and the ConfigMap that it needs.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: octroi-proxy
  labels: { app.kubernetes.io/name: octroi-proxy }
spec:
  # A session lives in one replica. With more, the ingress must send each user to the same one.
  replicas: 1
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: octroi-proxy }
  template:
    metadata:
      labels: { app.kubernetes.io/name: octroi-proxy }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pod's first process then reaps those that a server's command leaves behind.
      shareProcessNamespace: true
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: proxy
          image: octroi:0.2.0
          args: [proxy, --config, /etc/octroi/proxy.yaml]
          env:
            - { name: OCTROI_URL, value: "http://octroi:8750" }
          envFrom:
            - secretRef: { name: octroi-proxy }
          ports:
            - { name: http, containerPort: 8760 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Lets the Service stop sending requests here before the drain begins.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/octroi, readOnly: true }
      volumes:
        - name: config
          configMap: { name: octroi-proxy }
---
apiVersion: v1
kind: Service
metadata:
  name: octroi-proxy
  labels: { app.kubernetes.io/name: octroi-proxy }
spec:
  selector: { app.kubernetes.io/name: octroi-proxy }
  ports:
    - { name: http, port: 8760, targetPort: http }
