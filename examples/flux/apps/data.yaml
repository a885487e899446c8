apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: archive, namespace: shop }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 10Gi } }
