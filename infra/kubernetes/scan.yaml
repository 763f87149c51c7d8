# Scans one year on up to eight spot GPUs. Replace the image and the bucket.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: solarscale-scan
spec:
  entrypoint: >-
    python /opt/solarscale/jobs/scan.py s3://example-solar/imagery/2024
    --year 2024
    --out s3://example-solar/atlas
    --config national-scan
    --device cuda --workers 16
  backoffLimit: 2  # each retry gets a new cluster, and resumes from the bucket
  activeDeadlineSeconds: 172800
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 300
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions:
      mode: token  # the operator generates the token and stores it in a Secret
    enableInTreeAutoscaling: true
    autoscalerOptions:
      idleTimeoutSeconds: 300
      securityContext: &containerSecurity
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # the head plans and publishes; it runs no blocks
      template:
        metadata:
          annotations:
            karpenter.sh/do-not-disrupt: "true"  # the job fails if the head is evicted
        spec:
          serviceAccountName: solarscale
          securityContext: &podSecurity
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile: {type: RuntimeDefault}
          nodeSelector: &onDemand
            karpenter.sh/capacity-type: on-demand
            kubernetes.io/arch: amd64
          containers:
            - name: head
              image: registry.example.com/solarscale:cuda
              securityContext: *containerSecurity
              resources:
                requests: {cpu: "4", memory: 16Gi}
                limits: {cpu: "4", memory: 16Gi}
    workerGroupSpecs:
      - groupName: spot-gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            serviceAccountName: solarscale
            automountServiceAccountToken: false  # only the head's autoscaler needs the API
            securityContext: *podSecurity
            nodeSelector:
              karpenter.sh/capacity-type: spot
              kubernetes.io/arch: amd64
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:  # the image needs a Turing GPU or later
                        - key: karpenter.k8s.aws/instance-gpu-name
                          operator: In
                          values: [t4, a10g, l4, l40s, a100, h100, h200]
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: worker
                image: registry.example.com/solarscale:cuda
                securityContext: *containerSecurity
                resources:
                  requests: {cpu: "4", memory: 12Gi, nvidia.com/gpu: "1"}
                  limits: {cpu: "4", memory: 12Gi, nvidia.com/gpu: "1"}
  submitterPodTemplate:
    metadata:
      annotations:
        karpenter.sh/do-not-disrupt: "true"  # the job fails if this pod is evicted three times
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: *podSecurity
      nodeSelector: *onDemand
      containers:
        - name: ray-job-submitter  # the operator adds the command and the token
          image: registry.example.com/solarscale:cuda
          securityContext: *containerSecurity
          resources:
            requests: {cpu: 500m, memory: 200Mi}
            limits: {cpu: "1", memory: 1Gi}
