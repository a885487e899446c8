apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: shop, namespace: argocd }
spec:
  project: default
  source: { repoURL: "https://git.example/fleet.git", path: shop }
  destination: { server: "https://kubernetes.default.svc", namespace: shop }
  syncPolicy: { automated: { prune: true } }
