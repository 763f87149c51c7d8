# Starts yearly.yaml once a year. Runs cannot overlap: the CronJob forbids concurrency, the script
# exits if a RayJob is unfinished, and Kubernetes allows only one RayJob per name.
# KubeRay's RayCronJob does not prevent overlapping runs.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: solarscale-schedule
spec:
  schedule: "0 3 15 1 *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 604800
  jobTemplate:
    spec:
      backoffLimit: 0  # the RayJob retries by itself
      template:
        metadata:
          annotations:
            karpenter.sh/do-not-disrupt: "true"  # this pod waits for the RayJob to finish
        spec:
          serviceAccountName: solarscale-schedule
          nodeSelector:
            karpenter.sh/capacity-type: on-demand
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: start
              image: registry.example.com/kubectl  # any image that has sh and kubectl
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              command: [sh, -euc]
              args:
                - |
                  job=rayjob/solarscale-yearly
                  get_state() {
                    kubectl get $job --ignore-not-found \
                      -o 'jsonpath={.metadata.name}:{.status.jobDeploymentStatus}'
                  }
                  state=$(get_state)
                  case "$state" in
                    "" | : | *:Complete | *:*Failed) ;;
                    *) echo "$job has not finished ($state)."; exit 1 ;;
                  esac
                  kubectl delete $job --ignore-not-found
                  kubectl create -f /etc/rayjob/yearly.yaml
                  while true; do
                    case "$(get_state || echo unreachable)" in
                      *:Complete) exit 0 ;;
                      "" | : | *:*Failed) echo "$job failed or was deleted."; exit 1 ;;
                    esac
                    sleep 60
                  done
              volumeMounts:
                - {name: rayjob, mountPath: /etc/rayjob, readOnly: true}
          volumes:
            - name: rayjob
              configMap: {name: solarscale-rayjob}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: solarscale-schedule
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: solarscale-schedule
rules:
  - {apiGroups: [ray.io], resources: [rayjobs], verbs: [create]}
  - apiGroups: [ray.io]
    resources: [rayjobs]
    resourceNames: [solarscale-yearly]
    verbs: [get, list, watch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: solarscale-schedule
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: solarscale-schedule}
subjects:
  - {kind: ServiceAccount, name: solarscale-schedule}
