# One durable server. For a cluster or a hosted Redis, leave this file out and change the URL.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: styletwins-redis
spec:
  serviceName: styletwins-redis
  replicas: 1
  selector:
    matchLabels: {app: styletwins, role: redis}
  template:
    metadata:
      labels: {app: styletwins, role: redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:8
          command: [redis-server, /etc/redis/redis.conf, --requirepass, $(REDISCLI_AUTH)]
          workingDir: /data
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: styletwins, key: REDIS_PASSWORD}
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: "1", memory: 2Gi}
          readinessProbe:
            exec:
              command: [sh, -c, redis-cli ping | grep -q PONG]
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /etc/redis}
      volumes:
        - name: settings
          configMap: {name: styletwins-redis}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: styletwins-redis
spec:
  selector: {app: styletwins, role: redis}
  clusterIP: None
  ports:
    - {name: redis, port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: styletwins-redis
spec:
  podSelector:
    matchLabels: {app: styletwins, role: redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: styletwins}
      ports:
        - port: 6379
