# Three replicas on one PostgreSQL. ../README.md has the Secret and the ConfigMap that they need.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: octroi
  labels: { app.kubernetes.io/name: octroi }
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: octroi }
  template:
    metadata:
      labels: { app.kubernetes.io/name: octroi }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: octroi }
      containers:
        - name: octroi
          image: octroi:0.2.0
          args: [serve, --trust, /etc/octroi/security.pub.pem, --probes, "0.0.0.0:8752"]
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: octroi, key: database-url }
            - name: OCTROI_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: { name: octroi, key: admin-token }
            - name: OCTROI_AUDIT_KEY
              valueFrom:
                secretKeyRef: { name: octroi, key: audit-key }
          ports:
            - { name: http, containerPort: 8750 }
            - { name: grpc, containerPort: 8751 }
            # Plain HTTP, so that the probes pass whatever TLS the other two require.
            - { name: probes, containerPort: 8752 }
          startupProbe:
            httpGet: { path: /healthz, port: probes }
            periodSeconds: 2
            failureThreshold: 60
          # A restart can't mend a database, so liveness does not ask about it.
          livenessProbe:
            httpGet: { path: /healthz, port: probes }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: probes }
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Lets the Service stop sending calls here before the drain begins.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: trust, mountPath: /etc/octroi, readOnly: true }
      volumes:
        - name: trust
          configMap: { name: octroi-trust }
---
apiVersion: v1
kind: Service
metadata:
  name: octroi
  labels: { app.kubernetes.io/name: octroi }
spec:
  selector: { app.kubernetes.io/name: octroi }
  ports:
    - { name: http, port: 8750, targetPort: http }
    - { name: grpc, port: 8751, targetPort: grpc }
---
# Every replica, ready or not: Prometheus scrapes each, and the first bundle is pushed before any is ready.
apiVersion: v1
kind: Service
metadata:
  name: octroi-replicas
  labels: { app.kubernetes.io/name: octroi }
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: octroi }
  ports:
    - { name: http, port: 8750, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: octroi
  labels: { app.kubernetes.io/name: octroi }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: octroi }
