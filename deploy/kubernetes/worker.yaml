# One worker leads and the other stands by. There is no liveness probe: a leader that hangs loses
# its lease, and `styletwins-worker --check` speaks for the store, not for one pod.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: styletwins-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: styletwins, role: worker}
  template:
    metadata:
      labels: {app: styletwins, role: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: styletwins
          command: [styletwins-worker]
          envFrom:
            - secretRef: {name: styletwins}
          resources:
            requests: {cpu: "1", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/lib/styletwins}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {medium: Memory}}
