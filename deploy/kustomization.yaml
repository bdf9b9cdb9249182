# kubectl apply --kustomize deploy, after making the secret that docs/deployment.md describes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes/api.yaml
  - kubernetes/worker.yaml
  - kubernetes/redis.yaml
images:
  - name: styletwins
    newName: registry.example/styletwins
    newTag: 0.1.0
configMapGenerator:
  - name: styletwins-redis
    files: [redis.conf]
