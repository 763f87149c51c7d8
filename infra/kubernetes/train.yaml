# Fine-tunes the starter model on four spot GPUs. Replace the image and the bucket.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: solarscale-train
spec:
  entrypoint: >-
    python /opt/solarscale/jobs/train.py
    --images s3://example-solar/labels/images
    --labels s3://example-solar/labels/panels.geojson
    --from starter
    --out s3://example-solar/models/national
    --device cuda --workers 4
  backoffLimit: 2  # each retry gets a new cluster, and resumes from the bucket
  activeDeadlineSeconds: 86400
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 300
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions:
      mode: token  # the operator generates the token and stores it in a Secret
    enableInTreeAutoscaling: true
    autoscalerOptions:
      idleTimeoutSeconds: 1800  # workers are idle while the head reads the labels
      securityContext: &containerSecurity
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # the head coordinates; it runs no training steps
      template:
        metadata:
          annotations:
            karpenter.sh/do-not-disrupt: "true"  # the job fails if the head is evicted
        spec:
          serviceAccountName: solarscale-train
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
        replicas: 4
        minReplicas: 0
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            serviceAccountName: solarscale-train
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
                  requests: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
                  limits: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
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
