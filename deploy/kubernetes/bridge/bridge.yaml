apiVersion: v1
kind: ServiceAccount
metadata:
  name: hawser-bridge
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hawser-bridge
spec:
  replicas: 2
  template:
    spec:
      serviceAccountName: hawser-bridge
      terminationGracePeriodSeconds: 60
      # A Service named hawser or temporal would otherwise add variables that look like settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {}}
      containers:
        - name: bridge
          image: hawser:local
          args: [bridge, --set, $(BRIDGE_SET), --listen, ":9090"]
          ports:
            - {name: http, containerPort: 9090}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          envFrom:
            - configMapRef: {name: hawser-bridge}
            - secretRef: {name: hawser-temporal, optional: true}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hawser-bridge
spec:
  maxUnavailable: 1
  selector: {matchLabels: {}}
